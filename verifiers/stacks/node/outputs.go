package node

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tailscale/hujson"

	"example.com/verify/verifiers/kit"
)

// A tsconfig is the part of a tsconfig.json that says what tsc writes.
type tsconfig struct {
	Extends         json.RawMessage
	References      []struct{}
	CompilerOptions struct {
		OutDir, DeclarationDir string
		NoEmit                 bool
	}
}

func (p pkg) tsconfig(name string) (config tsconfig) {
	text, _ := hujson.Standardize([]byte(p.Read(name)))
	_ = json.Unmarshal(text, &config) // tsc will say what is wrong
	return config
}

var outDirFlag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:--out-?dir|babel .*-d)[ =]([\w./-]+)`)
})

func (p pkg) outputFolders() []string {
	named := []string{"dist", "build"}
	for _, name := range p.Matching("tsconfig*.json") {
		options := p.tsconfig(name).CompilerOptions
		named = append(named, options.OutDir, options.DeclarationDir)
	}
	for _, match := range outDirFlag().FindAllStringSubmatch(p.scriptText("build", "test", "prepare"), -1) {
		named = append(named, match[1])
	}
	var folders []string
	for _, name := range named {
		if name = path.Clean(name); name != "." && fs.ValidPath(name) && !slices.Contains(folders, name) {
			folders = append(folders, name)
		}
	}
	return folders
}

// outputs returns globs of what the package's scripts build.
func (p pkg) outputs() []string {
	outputs := p.outputFolders()
	scripts, config := p.scriptText("build", "test", "prepare"), p.tsconfig("tsconfig.json")
	emits := p.Has("tsconfig.json") && kit.Mentions(scripts, "tsc") && !strings.Contains(scripts, "--noEmit") &&
		!config.CompilerOptions.NoEmit
	hasOutDir := config.CompilerOptions.OutDir != "" || config.Extends != nil || config.References != nil ||
		strings.Contains(scripts, "--outDir")
	if emits && !hasOutDir {
		outputs = append(outputs, "**/*.{js,d.ts,map}") // beside the sources
	}
	return p.globs(outputs...)
}

// isLibrary reports whether the build checks types, or makes the code that others import, so that tests wait for it.
func (p pkg) isLibrary() bool {
	entry := string(p.Main) + string(p.Exports)
	return p.Scripts["build"] != "" && (p.scriptsMention("build", "tsc") ||
		slices.ContainsFunc(p.outputFolders(), func(name string) bool { return strings.Contains(entry, name+"/") }))
}

// installBuilds reports whether an install runs a script of the package's that does more than set up git's hooks.
func (p pkg) installBuilds() bool {
	return slices.ContainsFunc([]string{"install", "postinstall", "prepare"}, func(name string) bool {
		script := strings.TrimSpace(p.Scripts[name])
		setsUpHooks := strings.HasPrefix(script, "husky") || script == "vp config"
		return script != "" && (!setsUpHooks || strings.ContainsAny(script, "&;"))
	})
}

func (p pkg) scriptsMention(script, word string) bool {
	text := p.scriptText(script)
	return strings.Contains(text, word) && kit.Mentions(text, word)
}

// scriptText returns scripts with their hooks and all the scripts that those name.
func (p pkg) scriptText(scripts ...string) string {
	var text strings.Builder
	unseen := maps.Clone(p.Scripts)
	for queue := slices.Clone(scripts); len(queue) > 0; queue = queue[1:] {
		if line, ok := unseen[queue[0]]; ok {
			delete(unseen, queue[0])
			text.WriteString(" " + line + " ")
			queue = append(queue, "pre"+queue[0], "post"+queue[0])
			words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(` ;&|"'`, r) })
			if slices.ContainsFunc(words, func(word string) bool {
				return kit.IsAmong("npm pnpm yarn bun run-s run-p --run", word)
			}) {
				queue = append(queue, words...)
			}
		}
	}
	return text.String()
}
