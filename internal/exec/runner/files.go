package runner

import (
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/exec/sandbox"
)

// pointerAndNul is what the kernel charges for each argument, besides its text.
const pointerAndNul = 9

// batches returns the job's files as arguments, in as few calls as the system
// allows, since a tool that sees only some files misses what lies between them.
// There is always one batch.
func batches(spec sandbox.Spec, root string, files []string) [][]string {
	// A wrapper such as npx starts the real tool with longer arguments and more variables.
	room := argumentLimit() * 7 / 8
	for _, text := range slices.Concat(spec.Argv, spec.Env) {
		room -= len(text) + pointerAndNul
	}
	all, used := [][]string{nil}, 0
	for _, name := range files {
		arg := fileArgument(spec.Dir, filepath.Join(root, filepath.FromSlash(name)))
		if used > 0 && used+len(arg)+pointerAndNul > room {
			all, used = append(all, nil), 0
		}
		used += len(arg) + pointerAndNul
		all[len(all)-1] = append(all[len(all)-1], arg)
	}
	return all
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
