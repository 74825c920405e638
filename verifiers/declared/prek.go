package declared

import (
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// prekFile returns the configuration that prek would take at the root, or "".
func (r *Reader) prekFile() string {
	if name := r.first(".", "prek.toml", PreCommitFile, ".pre-commit-config.yml"); name != "" {
		return name
	}
	for _, name := range []string{"pyproject.toml", "Cargo.toml"} {
		if strings.Contains(r.text(name), ".prek") && r.hookConfig(name).exists() {
			return name
		}
	}
	return ""
}

// hookConfig returns a configuration of hooks. One in TOML, which only prek reads, has the same shape as one in YAML.
func (r *Reader) hookConfig(name string) node {
	if path.Ext(name) != ".toml" {
		return r.yaml(name)
	}
	settings := r.toml(name)
	switch path.Base(name) {
	case "pyproject.toml":
		settings = settings.get("tool", "prek")
	case "Cargo.toml":
		if own := settings.get("package", "metadata", "prek"); own.value != nil {
			settings = own
		} else {
			settings = settings.get("workspace", "metadata", "prek")
		}
	}
	var root yaml.Node
	if err := root.Encode(settings.value); err != nil {
		return node{}
	}
	config := node{Node: &root, reader: r, file: name}
	placeHooks(config, r.text(name))
	return config
}

// placeHooks gives each hook its line in a TOML text, and each rev its comment, which the decoder does not keep.
func placeHooks(config node, text string) {
	lines, comments := map[string]int{}, map[string]string{}
	setting := regexp.MustCompile(`\b(?:id|rev) *= *["']([^"']+)["']`)
	for i, line := range strings.Split(text, "\n") {
		code, comment, _ := strings.Cut(line, "#")
		for _, match := range setting.FindAllStringSubmatch(code, -1) {
			if lines[match[1]] == 0 {
				lines[match[1]], comments[match[1]] = i+1, comment
			}
		}
	}
	for _, repo := range config.get("repos").list() {
		if rev := repo.get("rev"); rev.exists() {
			rev.LineComment = comments[rev.text()]
		}
		for _, entry := range repo.get("hooks").list() {
			entry.Line = max(1, lines[entry.get("id").text()])
		}
	}
}

// defineBuiltIn has a hook of prek's own run by the one of pre-commit-hooks that it stands in for.
func (r *Reader) defineBuiltIn(h *hook) (obstacle string) {
	if h.published = r.publishedRepository("pre-commit/pre-commit-hooks").get("hooks", h.id()); !h.published.exists() {
		return "only prek itself can run it"
	}
	h.fetch = pinned("pre-commit-hooks", "6.0.0")
	return ""
}
