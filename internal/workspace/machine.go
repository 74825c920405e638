package workspace

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"example.com/verify/internal/environ"
)

// hasDebianPackage looks for the list of files that dpkg keeps of each package, whose name may end in an architecture.
func hasDebianPackage(name string) bool {
	lists, _ := fs.Glob(os.DirFS("/var/lib/dpkg/info"), name+"[.:]*list")
	return lists != nil
}

// programsOn returns a function that reports whether an environment has a program, and asks the disk once for each.
func programsOn(env []string) func(program string) bool {
	known := map[string]bool{}
	return func(program string) bool {
		if strings.HasPrefix(program, "$") {
			program = expand(env, program)
		}
		if _, asked := known[program]; !asked {
			known[program] = findProgram(env, program) != ""
		}
		return known[program]
	}
}

// findProgram returns the path of a program, or "".
func findProgram(env []string, program string) string {
	for _, dir := range filepath.SplitList(environ.Get(env, "PATH")) {
		if filepath.IsAbs(program) {
			dir = ""
		}
		if name, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(name) {
			return name
		}
	}
	return ""
}

// readInstalled returns a file that is given from the real folder of a program, or "".
func readInstalled(env []string, program, name string) string {
	found := findProgram(env, program)
	target, err := filepath.EvalSymlinks(found)
	if found == "" || err != nil {
		return ""
	}
	text, _ := os.ReadFile(filepath.Join(filepath.Dir(target), name))
	return string(text)
}

// globOn returns the paths that match a pattern, which may start with a variable of an environment.
func globOn(env []string, pattern string) []string {
	paths, _ := filepath.Glob(expand(env, pattern))
	return paths
}

func expand(env []string, text string) string {
	return os.Expand(text, func(name string) string { return environ.Get(env, name) })
}
