package native

import (
	"path"

	"example.com/verify/internal/glob"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// Claiming returns the Claim of a stack whose own claim reads the commands of its tools. It adds make
// and ninja in a build folder, and hands back whatever needs a build folder that will not be there.
func (all *Configurations) Claiming(tools string, claim func(*declared.Check) bool) func(*declared.Check) bool {
	all.Build.ChoosesFolders, all.Build.BuildsApart, all.Build.DefersScripts = true, true, !all.Downloads
	claimCall := all.Build.ClaimingScripts(all.Project, tools, func(c *declared.Check) bool {
		switch _, inside := all.Project.Rel(c.Dir); {
		case len(c.Tool) < 1 || !kit.IsAmong(tools, c.Tool[0]):
			return all.useBuildTool(c)
		case len(c.Tool) > 1 && kit.IsAmong(needNoBuild, c.Tool[1]):
			return false
		default:
			return claim(c) || inside && all.leaveToJob(c, "it needs a build or an installation that is not made here")
		}
	})
	return func(c *declared.Check) bool {
		return claimCall(c) ||
			all.needsAbsentFolder(c) && all.leaveToJob(c, "it needs a build folder that is not made here")
	}
}

// leaveToJob has a command run with the rest of its job, or names it if that would need the network.
func (all *Configurations) leaveToJob(c *declared.Check, reason string) bool {
	if all.Downloads || c.Obstacle != "" {
		return all.Build.Skip(c, "%s", reason)
	}
	return all.Build.Defer(c)
}

// needsAbsentFolder reports whether a check runs in or names a build folder of its job, which is
// not built or is built elsewhere.
func (all *Configurations) needsAbsentFolder(c *declared.Check) bool {
	for at, config := range all.at {
		isThere := config.obstacle == "" && all.Project.Path(config.Folder) == at.folder
		if at.job != c.Job || isThere || !c.Role.IsCheck() {
			continue
		}
		if at.folder == all.Project.Dir { // The build was among the sources, so any script may use it.
			return c.Fetch.Manager == "" && c.Role != declared.RoleLint && c.Role != declared.RoleFormat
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
