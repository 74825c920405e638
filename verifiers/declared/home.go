package declared

import (
	"slices"
	"strings"
)

// fillsHome reports whether all that a command does is to make files in the home folder, for a program of the
// project's to find. The settings of the usual tools are left out, since a stage has those of this machine.
func (r *Reader) fillsHome(c *Check) bool {
	const ofTools = `.ssh .gnupg .aws .docker .netrc .gitconfig .npmrc .yarnrc .yarnrc.yml .pypirc .pip .m2 .gradle
		.cargo .rustup .gem .bundle .cache .bashrc .bash_profile .profile bin go git pip uv ..`
	if configuresGit(c.Tool) {
		return c.Obstacle == ""
	}
	if c.Role != RolePrepare || c.Argv != nil || !c.RunsAsWritten() || strings.Contains(c.Script, "$(") {
		return false
	}
	isOfTool := func(word string) bool { return isInHome(word) && hasAny(strings.Split(word, "/"), ofTools) }
	onlyAdds := func(part *Check) bool {
		isThere := func(arg string) bool { return isInHome(arg) || r.exists(part.Resolve(arg)) }
		return part.Is("mkdir") || part.Is("touch") ||
			part.Is("cp") && isInHome(strings.Trim(part.Tool[len(part.Tool)-1], `"`)) &&
				slices.ContainsFunc(part.Tool[1:len(part.Tool)-1], isThere)
	}
	words := strings.Fields(strings.NewReplacer(`"`, "", ">", " ").Replace(c.Script))
	writesElsewhere := slices.ContainsFunc(writtenAmong(c.Words()), func(name string) bool { return !isInHome(name) })
	return slices.ContainsFunc(words, isInHome) && !slices.ContainsFunc(words, isOfTool) && !writesElsewhere &&
		all(c.parts, onlyAdds)
}

// configuresGit reports whether a command gives git a setting without which tests that make repositories fail.
func configuresGit(tool []string) bool {
	return len(tool) == 5 && matchLength("git+config+--global", tool) > 0 &&
		isAmong("user.name user.email init.defaultbranch protocol.file.allow", strings.ToLower(tool[3]))
}

// HomeScript returns the lines that make the files which its job has put in the home folder, or "".
// They start in the folder dir.
func (c *Check) HomeScript(dir string) string {
	if c.homeFiles == nil {
		return ""
	}
	return sequence(c.homeFiles, dir).Script
}
