package declared

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// ProgramsVariable lists the folders of the project whose programs a command finds by name in CI.
// Its stage has them first on PATH.
const ProgramsVariable = "VERIFY_PROGRAMS"

// addToPath takes in a folder that goes on PATH, if it is the project's and no stack fills it.
// If forJob is set, later steps have it too.
func (sh *shell) addToPath(folder string, forJob bool) {
	dir := sh.resolve(folder)
	if folder == "" || isOutside(dir) || strings.ContainsAny(dir, unknownMark+unreadMark+":*") ||
		hasAny(splitName(dir), "modules venv env vendor gopath") {
		return
	}
	value := strings.TrimSuffix(path.Join(rootMark, dir)+":"+sh.env[ProgramsVariable], ":")
	if sh.scope = sh.withEnv(ProgramsVariable, value); forJob {
		sh.exported[ProgramsVariable] = value
	}
}

// followPath takes in an assignment such as PATH=$PWD/bin:$PATH.
func (sh *shell) followPath(value *syntax.Word) {
	outer := sh.scope
	sh.scope = sh.withEnv("PATH", "/")
	folders, isKnown := sh.literal(value)
	if sh.scope = outer; !isKnown {
		return
	}
	for _, folder := range slices.Backward(strings.Split(folders, ":")) {
		sh.addToPath(folder, false)
	}
}

// followCopy takes in a command that puts a program which has been built in a folder on the machine's PATH.
// Its own folder stands in for that.
func (sh *shell) followCopy(call *syntax.CallExpr) {
	const onPath = "/usr/local/bin /usr/bin ~/.cargo/bin ~/.local/bin ~/bin ~/go/bin"
	if !isAmong("sudo cp mv install ln", call.Args[0].Lit()) {
		return
	}
	words := sh.wordsOf(call)
	if words[0] == "sudo" {
		words = words[1:]
	}
	if len(words) < 3 || !isAmong("cp mv install ln", words[0]) {
		return
	}
	source := words[len(words)-2]
	target := strings.NewReplacer(`"`, "", "$HOME", "~", "${HOME}", "~").Replace(sh.textOf(call.Args[len(call.Args)-1]))
	folder := strings.TrimSuffix(path.Clean(target), "/"+path.Base(source))
	if isAmong(onPath, folder) && !strings.Contains(source, "$") {
		sh.addToPath(path.Dir(source), true)
	}
}
