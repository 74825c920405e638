package pipeline

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/gitstate"
	"example.com/verify/internal/glob"
	"example.com/verify/result"
)

// A key holds a digest of each thing that a stage's result depends on, so that a
// miss can be explained. None of them holds the project's path, so a copy of a
// tree has the keys of that tree.
type key struct {
	Inputs      string `json:"inputs"`
	Unlisted    string `json:"unlisted"`
	Definition  string `json:"definition"`
	Environment string `json:"environment"`
	Programs    string `json:"programs"`
	Needs       string `json:"needs"`
	Sandbox     string `json:"sandbox"`
	Version     string `json:"version"`
}

func (k key) String() string {
	return digestOf(k.Inputs, k.Unlisted, k.Definition, k.Environment, k.Programs, k.Needs, k.Sandbox, k.Version)
}

// differences names the parts in which two keys differ.
func (k key) differences(old key) []string {
	var names []string
	for _, part := range []struct{ name, now, then string }{
		{"its inputs", k.Inputs, old.Inputs},
		{"a file that it names and git does not list", k.Unlisted, old.Unlisted},
		{"its definition", k.Definition, old.Definition},
		{"its environment", k.Environment, old.Environment},
		{"its programs", k.Programs, old.Programs},
		{"what it needs", k.Needs, old.Needs},
		{"the sandbox level", k.Sandbox, old.Sandbox},
		{"verify itself", k.Version, old.Version},
	} {
		if part.now != part.then {
			names = append(names, part.name)
		}
	}
	return names
}

func digestOf(fields ...string) string {
	var text []byte
	for _, field := range fields {
		text = append(binary.AppendUvarint(text, uint64(len(field))), field...)
	}
	return digest(func(w io.Writer) { _, _ = w.Write(text) })
}

func digest(write func(io.Writer)) string {
	sum := sha256.New()
	write(sum)
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// A view is a set of files to compute keys for.
type view struct {
	files []gitstate.File
	// live is the worktree that it shows, or nil for a tree that will be copied:
	// a copy has none of what git ignores.
	live *gitstate.Snapshot
	// digests remembers the digest of each list of inputs.
	digests map[string]string
}

func newView(files []gitstate.File, live *gitstate.Snapshot) *view {
	return &view{files: files, live: live, digests: map[string]string{}}
}

func (v *view) lookup(name string) (gitstate.File, bool) {
	i, ok := slices.BinarySearchFunc(v.files, name, func(f gitstate.File, name string) int { return strings.Compare(f.Path, name) })
	if !ok {
		return gitstate.File{}, false
	}
	return v.files[i], true
}

// A keyer computes keys. It is not safe for concurrent use.
type keyer struct {
	commands   runner.Options
	level      result.Level
	identities *identities
	// made reports whether a stage made a file, and built whether one may write it.
	made, built func(name string) bool
}

func (k *keyer) keyOf(stage *dsl.Stage, v *view, needs []key) key {
	var needed []string
	for _, need := range needs {
		needed = append(needed, need.String())
	}
	return key{
		Inputs:      k.inputsDigest(stage, v),
		Unlisted:    k.unlistedDigest(stage, v),
		Definition:  k.definitionDigest(stage),
		Environment: digestOf(k.commands.Environment(stage.Command)...),
		Programs:    digestOf(k.programs(stage, v)...),
		Needs:       digestOf(needed...),
		Sandbox:     string(k.level),
		Version:     k.identities.own(),
	}
}

// keysOf returns the keys of a closed set of stages, none of which has run.
func (k *keyer) keysOf(g graph, set nameSet, v *view) map[string]key {
	keys := map[string]key{}
	for _, stage := range g.needsFirst(set) {
		var needs []key
		for _, need := range stage.Needs {
			needs = append(needs, keys[need])
		}
		keys[stage.Name] = k.keyOf(stage, v, needs)
	}
	return keys
}

func (k *keyer) inputsDigest(stage *dsl.Stage, v *view) string {
	globs := fmt.Sprintf("%#v", stage.Inputs)
	if known, ok := v.digests[globs]; ok {
		return known
	}
	inputs := inputsAmong(v.files, stage, k.made)
	var fields []string
	if v.live != nil && len(inputs) == len(v.files) {
		fields = append(fields, v.live.Digest()) // the same, and the report needs it anyway
	} else {
		fields = append(fields, gitstate.DigestOf(inputs))
	}
	for _, file := range inputs {
		if file.Mode&fs.ModeSymlink != 0 {
			fields = append(fields, k.linkTarget(file.Path, v, nameSet{}))
		}
	}
	v.digests[globs] = digestOf(fields...)
	return v.digests[globs]
}

// linkTarget identifies what a link leads to, which need not be an input itself.
func (k *keyer) linkTarget(name string, v *view, seen nameSet) string {
	if seen[name] {
		return ""
	}
	seen[name] = true
	root := k.commands.Repo.Root
	target, err := filepath.EvalSymlinks(filepath.Join(root, name))
	if err != nil {
		return ""
	}
	rel, _ := filepath.Rel(root, target)
	if !filepath.IsLocal(rel) {
		return k.identities.of(target)
	}
	return digest(func(w io.Writer) {
		rel := filepath.ToSlash(rel)
		first, _ := slices.BinarySearchFunc(v.files, rel, func(f gitstate.File, name string) int { return strings.Compare(f.Path, name) })
		for _, file := range v.files[first:] {
			if !strings.HasPrefix(file.Path, rel) {
				break
			}
			if fmt.Fprintln(w, file.Path, file.ID); !file.Mode.IsRegular() {
				fmt.Fprintln(w, k.linkTarget(file.Path, v, seen))
			}
		}
	})
}

// unlistedDigest covers the files that a stage names and git does not list:
// ignored inputs, single files among its reads, and the folders beside the project.
func (k *keyer) unlistedDigest(stage *dsl.Stage, v *view) string {
	root := k.commands.Repo.Root
	var paths []string
	if v.live != nil {
		for _, name := range slices.Sorted(maps.Keys(gitstate.Marks(root, ignoredInputs(stage, v.live)))) {
			paths = append(paths, filepath.Join(root, name))
		}
	}
	for i, path := range k.commands.Locate(stage.Reads) {
		if v.live != nil || !filepath.IsLocal(stage.Reads[i]) || strings.HasPrefix(stage.Reads[i], "~") {
			paths = append(paths, path)
		}
	}
	var fields []string
	for _, folder := range k.commands.Locate(neighbours(stage)) {
		marks := gitstate.Marks(folder, glob.Set{"**"})
		maps.DeleteFunc(marks, func(name string, _ gitstate.Mark) bool { return glob.Within(root, filepath.Join(folder, name)) })
		fields = append(fields, fmt.Sprint(marks)) // in the order of its keys
	}
	for _, path := range paths {
		if id := k.identities.of(path); id != "" {
			fields = append(fields, strings.TrimPrefix(path, root), id)
		}
	}
	return digestOf(fields...)
}

func (k *keyer) definitionDigest(stage *dsl.Stage) string {
	definition := *stage
	definition.Declared = result.Location{} // a comment added above it changes nothing
	return digest(func(w io.Writer) {
		_ = json.NewEncoder(w).Encode(definition) // plain data into a hash
		_ = json.NewEncoder(w).Encode(k.commands.Config.Parsers)
	})
}
