package declared

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
	"example.com/verify/internal/textfile"
)

// fileTypes maps the extension of a text file, or the name of one that has none, to pre-commit's types for it.
func fileTypes() map[string]string {
	types := map[string]string{}
	for names, typeNames := range map[string]string{
		".py": "python", ".pyi": "pyi", ".ipynb": "jupyter json", ".pyx .pxd": "cython", ".yaml .yml .cff": "yaml",
		".json": "json", ".toml": "toml", ".xml": "xml", ".svg": "svg xml", ".md": "markdown", ".rst": "rst",
		".sh": "shell sh", ".bash": "shell bash", ".go": "go", ".rs": "rust", ".js .cjs .mjs": "javascript",
		".jsx": "jsx", ".ts .cts .mts": "ts", ".tsx": "tsx", ".vue": "vue", ".css": "css", ".scss": "scss",
		".html": "html", ".c": "c", ".h": "c c++", ".cc .cpp .cxx .hh .hpp": "c++", ".cu": "cuda", ".java": "java",
		".kt .kts": "kotlin", ".rb": "ruby", ".php": "php", ".sql": "sql", ".proto": "proto", ".ini": "ini",
		".txt": "plain-text", ".csv": "csv", ".cmake CMakeLists.txt": "cmake", ".mk Makefile": "makefile",
		"Dockerfile": "dockerfile", ".gitignore": "gitignore", ".po": "pofile", ".tex": "tex",
		".svelte": "svelte", ".astro": "astro", ".mdx": "mdx", ".less": "less", ".sass": "sass", ".json5": "json5",
		".graphql": "graphql", ".lua": "lua", ".tf .tfvars": "terraform", ".swift": "swift", ".cs": "c#",
		".zsh": "shell zsh", ".jinja .jinja2 .j2": "jinja", ".nix": "nix", ".hcl": "hcl", ".adoc": "asciidoc",
		".groovy .gradle": "groovy", ".m": "objective-c", ".mm": "objective-c++ c++",
	} {
		for name := range strings.FieldsSeq(names) {
			types[name] = "file text " + typeNames
		}
	}
	for extension := range strings.FieldsSeq(".png .jpg .jpeg .gif .ico .webp .pdf .zip .gz .jar .woff .woff2 .ttf") {
		types[extension] = "file binary"
	}
	return types
}

func (r *Reader) knownTypes() map[string]string {
	if r.types == nil {
		r.types = fileTypes()
	}
	return r.types
}

// typesOf returns pre-commit's types for a file, with spaces between them. It reads one whose name does not tell.
func (r *Reader) typesOf(name string) string {
	for _, key := range []string{path.Base(name), path.Ext(name), "/" + name} {
		if types, known := r.knownTypes()[key]; known {
			return types
		}
	}
	const sniffed = 1024 // as pre-commit does
	data, _ := r.tree.Read(name)
	start := textfile.Plain(data[:min(len(data), sniffed)])
	firstLine, _, _ := bytes.Cut(start, []byte("\n"))
	isScript, types := bytes.HasPrefix(firstLine, []byte("#!")), "file text"
	switch {
	case bytes.ContainsFunc(start, func(r rune) bool { return r < '\a' || r > '\r' && r < ' ' && r != '\x1b' }):
		types = "file binary"
	case isScript && bytes.Contains(firstLine, []byte("python")):
		types += " python"
	case isScript && hasAny(splitName(string(firstLine)), "sh bash"):
		types += " shell"
	}
	r.types["/"+name] = types
	return types
}

// A fileFilter chooses the files that a hook is given.
type fileFilter struct {
	// A file has all of types, one of anyType if there are some, and none of excludedTypes.
	types, anyType, excludedTypes []string
	// It matches all of patterns, and none of excluded.
	patterns, excluded []*regexp.Regexp
}

func (r *Reader) newFileFilter(config node, h hook) (fileFilter, error) {
	f := fileFilter{
		types: h.setting("types").texts(), anyType: h.setting("types_or").texts(),
		excludedTypes: h.setting("exclude_types").texts(),
	}
	for _, name := range slices.Concat(f.types, f.anyType) {
		if !r.knowsType(name) {
			return f, fmt.Errorf("verify does not know the type of file %q", name)
		}
	}
	for key, list := range map[string]*[]*regexp.Regexp{"files": &f.patterns, "exclude": &f.excluded} {
		for _, source := range []string{config.get(key).text(), h.setting(key).text()} {
			pattern, err := pythonPattern(source)
			if err != nil {
				return f, fmt.Errorf("verify cannot read its pattern of files: %w", err)
			}
			if source != "" {
				*list = append(*list, pattern)
			}
		}
	}
	return f, nil
}

func (r *Reader) knowsType(name string) bool {
	for _, types := range r.knownTypes() {
		if isAmong(types, name) {
			return true
		}
	}
	return false
}

func (f fileFilter) String() string {
	return fmt.Sprint(f.types, f.anyType, f.excludedTypes, f.patterns, f.excluded)
}

func (f fileFilter) takes(name string, typesOf func(name string) string) bool {
	matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) }
	hasType := func(wanted string) bool { return isAmong(typesOf(name), wanted) }
	return all(f.patterns, matches) && !slices.ContainsFunc(f.excluded, matches) &&
		all(f.types, hasType) && !slices.ContainsFunc(f.excludedTypes, hasType) &&
		(f.anyType == nil || slices.ContainsFunc(f.anyType, hasType))
}

func (r *Reader) takesAny(f fileFilter) bool {
	return slices.ContainsFunc(r.tree.Files, func(name string) bool { return f.takes(name, r.typesOf) })
}

func all[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !holds(item) })
}

// globs returns globs for the files that takes chooses, or nil if there is none.
func (r *Reader) globs(takes func(name string) bool) []string {
	var globs, left []string
	holdsTaken, extensions := map[string]bool{".": true}, map[string]bool{}
	for _, name := range r.tree.Files {
		extension := path.Ext(name)
		switch {
		case !takes(name):
			left = append(left, name)
			continue
		case extension == "":
			globs = append(globs, glob.Escape(name))
		case !extensions[extension]:
			globs, extensions[extension] = append(globs, "**/*"+glob.Escape(extension)), true
		}
		for dir := path.Dir(name); !holdsTaken[dir]; dir = path.Dir(dir) {
			holdsTaken[dir] = true
		}
	}
	slices.Sort(globs)
	for _, name := range left {
		if extensions[path.Ext(name)] {
			for !holdsTaken[path.Dir(name)] {
				name = path.Dir(name)
			}
			globs = append(globs, "!"+glob.Escape(name))
		}
	}
	return slices.Compact(globs)
}

// pythonPattern compiles a regular expression of Python's, which may be spread over lines with (?x).
func pythonPattern(source string) (*regexp.Regexp, error) {
	if before, after, isVerbose := strings.Cut(source, "(?x)"); isVerbose {
		source = regexp.MustCompile(`(\\.)|#.*|\s+`).ReplaceAllString(before+after, "$1")
	}
	return regexp.Compile(source)
}
