package native

import (
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// Claiming returns the Claim of a stack whose own claim reads the commands of its tools. It adds make
// and ninja in a build folder, and leaves out whatever needs a build folder that will not be there.
func (all *Configurations) Claiming(tools string, claim func(*declared.Check) bool) func(*declared.Check) bool {
	all.Build.ChoosesFolders = true
	claimCall := all.Build.ClaimingScripts(all.Project, tools, func(c *declared.Check) bool {
		switch _, inside := all.Project.Rel(c.Dir); {
		case len(c.Tool) < 1 || !kit.IsAmong(tools, c.Tool[0]):
			return all.useBuildTool(c)
		case len(c.Tool) > 1 && kit.IsAmong(needNoBuild, c.Tool[1]):
			return false
		default:
			return claim(c) || inside && all.Build.Skip(c, "it needs a build or an installation that is not made here")
		}
	})
	return func(c *declared.Check) bool {
		return claimCall(c) ||
			all.needsAbsentFolder(c) && all.Build.Skip(c, "it needs a build folder that is not made here")
	}
}

// needsAbsentFolder reports whether a check runs in or names a build folder of its job, which is
// not built or is built elsewhere.
func (all *Configurations) needsAbsentFolder(c *declared.Check) bool {
	for at, config := range all.at {
		isThere := config.obstacle == "" && all.Project.Path(config.Folder) == at.folder
		if at.job != c.Job || isThere || !c.Role.IsCheck() {
			continue
		}
		if at.folder == all.Project.Dir { // The build was among the sources, so any program may be one of its.
			return slices.ContainsFunc(c.Leaves(), func(leaf *declared.Check) bool {
				return len(leaf.Argv) > 0 && strings.Contains(leaf.Argv[0], "/") && !all.Project.Has(leaf.Argv[0])
			})
		}
		if glob.Within(at.folder, c.Dir) || kit.Mentions(c.String(), path.Base(at.folder)) {
			return true
		}
	}
	return false
}

func (all *Configurations) useBuildTool(c *declared.Check) bool {
	if !c.Is("make") && !c.Is("ninja") {
		return false
	}
	args := kit.ParseArgs(c.Tool[1:], "-C --directory -f")
	return all.Use(c, args.Value("-C --directory"), func(config *Configuration) {
		config.BuildTargets(c, args.Operands())
	})
}
