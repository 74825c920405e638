package kit

import (
	"crypto/sha256"
	_ "embed" // for the script
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
)

//go:embed fetch-tool.sh
var fetchToolScript string

//go:embed find-python.sh
var findPythonScript string

// WithPythonFinder returns a script after find-python.sh, whose function "prefer" it may then call.
func WithPythonFinder(script string) string { return findPythonScript + script }

// FetchTool returns a command that installs some packages apart from the project, and the folder of their programs.
// Its stage needs the network, and should be caches_only. Those of pip run on the first of pythons that is
// installed. Each of those is a version, or several with commas between them, of which any will do.
func FetchTool(p declared.Packages, pythons ...string) (command []string, bin string) {
	install := map[string][]string{
		"pip":   append([]string{"venv"}, pythons...),
		"npm":   {"npm", "install", "--global", "--no-audit", "--no-fund"},
		"go":    {"go", "install"},
		"cargo": {"cargo", "install", "--locked", "--debug"},
	}[p.Manager]
	if p.TrimsPaths {
		install = append(install, "-trimpath")
	}
	sum := sha256.Sum256([]byte(strings.Join(slices.Concat(install, p.Names), "\x00")))
	dir := fmt.Sprintf(".cache/verify-tools/%x", sum[:8])
	script := fetchToolScript
	if p.Manager == "pip" {
		script = WithPythonFinder(script)
	}
	return slices.Concat([]string{"sh", "-ec", script, "fetch", dir, strings.Join(install, " ")}, p.Names),
		"~/" + dir + "/bin"
}

// WithPath returns a command that runs in dir with some folders first on its PATH.
// They and dir are given from the same folder, unless one starts with ~/.
// Each variable that homes names is set to the folder above the first, as VIRTUAL_ENV is.
func WithPath(dir string, folders, command []string, homes ...string) []string {
	if len(folders) == 0 {
		return command
	}
	absolute := func(folder string) string {
		if rest, inHome := strings.CutPrefix(folder, "~/"); inHome {
			return `"$HOME"/` + declared.ShellLine([]string{rest})
		}
		return `"$PWD"/` + declared.ShellLine([]string{declared.Relative(dir, folder)})
	}
	script := "PATH="
	for _, folder := range folders {
		script += absolute(folder) + ":"
	}
	script += `"$PATH" `
	for _, variable := range homes {
		script += variable + "=" + absolute(path.Dir(folders[0])) + " "
	}
	return append([]string{"sh", "-c", script + `exec "$@"`, ProgramName(command)}, command...)
}

// ProgramName returns what a command is called in messages. A script for sh has that as its $0.
func ProgramName(command []string) string {
	if path.Base(command[0]) == "sh" && len(command) > 3 {
		return command[3]
	}
	return path.Base(command[0])
}
