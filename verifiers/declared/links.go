package declared

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// linksPackage reports whether a command puts the programs of the Node.js package in its folder on PATH.
func (c *Check) linksPackage() bool {
	isGlobal := hasAny(c.Tool, "-g --global global")
	words := slices.DeleteFunc(slices.Clone(c.Tool), func(word string) bool {
		return strings.HasPrefix(word, "-") || word == "global"
	})
	line := strings.TrimSuffix(strings.Join(words, "+"), "/")
	return isAmong("npm+link npm+link+. pnpm+link yarn+link bun+link", line) ||
		isGlobal && isAmong("npm+install+. npm+i+. pnpm+add+. pnpm+install+. pnpm+i+. pnpm+link+. yarn+add+.", line)
}

// linksDependency reports whether a command puts a link to another package in node_modules.
func (c *Check) linksDependency() bool {
	return matchLength("npm+link pnpm+link yarn+link bun+link", c.Tool) > 0 && !c.linksPackage()
}

// withLinks returns some programs and those that a command links, each with its file.
func (r *Reader) withLinks(programs map[string]string, c *Check) map[string]string {
	if c.Role != RoleInstall || c.Obstacle != "" || !c.linksPackage() {
		return programs
	}
	pkg := r.nodePackage(c.Dir)
	if pkg == nil {
		return programs
	}
	all := map[string]string{}
	maps.Copy(all, programs)
	for name, file := range pkg.Programs() {
		if file = path.Join(pkg.dir, file); !isOutside(file) && !strings.Contains(name+file, "\n") {
			all[path.Base(name)], c.isLinked = file, true
		}
	}
	return all
}

// RunsLinkedProgram reports whether the program of a command is one of its LinkedPrograms.
func (c *Check) RunsLinkedProgram() bool { return c.Tool != nil && c.LinkedPrograms[c.Tool[0]] != "" }
