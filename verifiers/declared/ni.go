package declared

import (
	"path"
	"slices"
)

// withoutNi returns the command of the project's package manager that one of @antfu/ni's stands for, or nil.
func (r *Reader) withoutNi(s scope, argv []string) []string {
	if !isAmong("ni nci nr", argv[0]) {
		return nil
	}
	verb := "install"
	if argv[0] == "nr" {
		verb = "run"
	}
	manager := "npm"
	if lock := r.nearest(s.dir, "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"); lock != "" {
		manager = splitName(path.Base(lock))[0]
	}
	args := argv[1:]
	if manager == "npm" && verb == "run" && len(args) > 1 {
		args = slices.Concat(args[:1], []string{"--"}, args[1:])
	}
	return append([]string{manager, verb}, args...)
}
