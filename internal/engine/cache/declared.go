package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/result"
)

// Declared holds a digest of each thing that is known of a stage before it runs, so that a miss can
// be explained. None of them holds the project's path.
type Declared struct {
	Inputs      string `json:"inputs"`
	Ignored     string `json:"ignored"`
	Definition  string `json:"definition"`
	Environment string `json:"environment"`
	Needs       string `json:"needs"`
	Sandbox     string `json:"sandbox"`
	Version     string `json:"version"`
}

func (d Declared) digest() string {
	return Digest(d.Inputs, d.Ignored, d.Definition, d.Environment, d.Needs, d.Sandbox, d.Version)
}

const itsInputs = "its inputs"

// differences names the parts in which two keys differ.
func (d Declared) differences(old Declared) []string {
	var names []string
	for _, part := range []struct{ name, now, then string }{
		{itsInputs, d.Inputs, old.Inputs},
		{"the ignored files that it is given", d.Ignored, old.Ignored},
		{"its definition", d.Definition, old.Definition},
		{"its environment", d.Environment, old.Environment},
		{"what it needs", d.Needs, old.Needs},
		{"the sandbox level", d.Sandbox, old.Sandbox},
		{"verify itself", d.Version, old.Version},
	} {
		if part.now != part.then {
			names = append(names, part.name)
		}
	}
	return names
}

func changedSince(names []string) string {
	return "since its last run, this changed: " + strings.Join(names, ", ")
}

// Digest identifies a list of texts.
func Digest(fields ...string) string {
	var text []byte
	for _, field := range fields {
		text = append(binary.AppendUvarint(text, uint64(len(field))), field...)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

func (c *Cache) declared(q Query) Declared {
	program, _ := os.Executable()
	return Declared{
		Inputs:      c.inputsDigest(q.Stage, q.State.Sources),
		Ignored:     c.ignoredDigest(q.Stage, q.State),
		Definition:  c.definitionDigest(q.Stage),
		Environment: c.environmentDigest(q.Stage, q.State),
		Needs:       Digest(q.Needs...),
		Sandbox:     string(c.opts.Level),
		Version:     c.digests.ofProgram(program),
	}
}

// Definition identifies all that a stage's outputs depend on besides files.
func (c *Cache) Definition(stage *dsl.Stage, state *State) string {
	// These say how its result is judged, and do not reach the command.
	bare := *stage
	bare.Timeout, bare.Limits, bare.Advisory, bare.Retries, bare.Cache = 0, dsl.Limits{}, false, 0, false
	recipes := recipeDigest(stage, state.Sources)
	return Digest(c.definitionDigest(&bare), c.environmentDigest(stage, state), recipes, c.opened.id())
}

// recipeDigest covers the scripts that a command names, and its makefiles. A tool
// that goes by times does not see that an edit to those makes its outputs stale.
func recipeDigest(stage *dsl.Stage, sources *snapshot.Snapshot) string {
	if stage.TracksDeletions || stage.Network.IsUsed() {
		return ""
	}
	endsWord := func(r rune) bool { return strings.ContainsRune(" \t\n;&|()<>'\"=", r) }
	words := strings.FieldsFunc(strings.Join(stage.Argv, " "), endsWord)
	if slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(word, "make") }) {
		words = append(words, "GNUmakefile", "makefile", "Makefile")
	}
	var recipes []snapshot.File
	for _, word := range slices.Concat(stage.Argv, words) {
		if file, ok := sources.Lookup(path.Join(stage.Dir, word)); ok {
			recipes = append(recipes, file)
		}
	}
	return snapshot.DigestOf(recipes)
}

func (c *Cache) definitionDigest(stage *dsl.Stage) string {
	definition := *stage
	definition.Declared = result.Location{} // a comment added above it changes nothing
	text, _ := json.Marshal(definition)     // plain data
	parsers, _ := json.Marshal(c.opts.Parsers)
	return Digest(string(text), string(parsers))
}

func (c *Cache) environmentDigest(stage *dsl.Stage, state *State) string {
	here := buildtree.Layout{Project: state.project, Root: "$PROJECT"}
	env := c.opts.Environment(stage.Command)
	if stage.Network.IsUsed() {
		c.dropMirrorPasswords(stage, env)
	}
	return Digest(here.ToTree(strings.Join(env, "\x00")))
}

// Inputs returns the sources that a stage's inputs match.
func Inputs(stage *dsl.Stage, sources *snapshot.Snapshot) []snapshot.File {
	if stage.Inputs == nil {
		return sources.Files()
	}
	globs := glob.Set(stage.Inputs)
	var candidates []snapshot.File
	var folders []string
	for _, pattern := range globs.Included() {
		if file, ok := sources.Lookup(pattern); ok {
			candidates = append(candidates, file)
		}
		folders = append(folders, glob.Folder(pattern))
	}
	slices.Sort(folders)
	areNested := func(a, b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) }
	folders = slices.CompactFunc(folders, areNested)
	match := globs.Matcher()
	inputs := slices.DeleteFunc(candidates, func(file snapshot.File) bool { return !match(file.Path) })
	sorted := len(inputs) == 0
	for _, folder := range folders {
		for _, file := range sources.Below(folder) {
			if match(file.Path) {
				inputs = append(inputs, file)
			}
		}
	}
	if !sorted {
		slices.SortFunc(inputs, func(a, b snapshot.File) int { return strings.Compare(a.Path, b.Path) })
	}
	return slices.Compact(inputs)
}

func (c *Cache) inputsDigest(stage *dsl.Stage, sources *snapshot.Snapshot) string {
	if stage.Inputs == nil {
		return sources.Digest()
	}
	name := fmt.Sprintf("%s %q", sources.Digest(), stage.Inputs)
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, known := c.inputs[name]; !known {
		c.inputs[name] = snapshot.DigestOf(Inputs(stage, sources))
	}
	return c.inputs[name]
}

// ignoredDigest covers which dependencies there are, which ignored files are among the inputs,
// and the content of those that the stage names.
func (c *Cache) ignoredDigest(stage *dsl.Stage, state *State) string {
	fields := slices.Clone(state.Dependencies)
	for _, name := range state.Named {
		if stage.Inputs == nil || glob.Set(stage.Inputs).Match(name) {
			fields = append(fields, name)
		}
	}
	named := state.NamedBy(stage.Name)
	for _, name := range slices.Concat(named.Ignored, named.Secrets) {
		fields = append(fields, name, c.digests.content(filepath.Join(state.project, name)))
	}
	return Digest(fields...)
}
