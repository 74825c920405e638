package runner

import (
	"path/filepath"
	"slices"
	"strings"
)

// pointerAndNul is what the kernel charges for each argument, besides its text.
const pointerAndNul = 9

// batches returns the job's files as arguments, in as few calls as the system
// allows, since a tool that sees only some files misses what lies between them.
// There is always one batch.
func (c *command) batches() [][]string {
	// A wrapper such as npx starts the real tool with longer arguments and more variables.
	room := argumentLimit() * 7 / 8
	for _, text := range slices.Concat(c.job.Argv, c.spec.Env) {
		room -= len(text) + pointerAndNul
	}
	batches, used := [][]string{nil}, 0
	for _, name := range c.job.Files {
		if _, hidden := slices.BinarySearch(c.hidden, name); hidden {
			continue
		}
		arg := fileArgument(c.spec.Dir, filepath.Join(c.Repo.Root, filepath.FromSlash(name)))
		if used > 0 && used+len(arg)+pointerAndNul > room {
			batches, used = append(batches, nil), 0
		}
		used += len(arg) + pointerAndNul
		batches[len(batches)-1] = append(batches[len(batches)-1], arg)
	}
	return batches
}

// fileArgument names a file from dir so that no tool takes it for an option or
// an argument file.
func fileArgument(dir, path string) string {
	arg, err := filepath.Rel(dir, path)
	if err != nil {
		return path
	}
	if strings.ContainsAny(arg[:1], "-@+") {
		return "." + string(filepath.Separator) + arg
	}
	return arg
}
