package agentcmds

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"

	"example.com/verify/dsl"
	"example.com/verify/result"
)

// restrictGit keeps a git that is to read from starting the programs that the
// repository configures, and from writing its index. Filters have no switch that
// turns them all off, so this cannot be left to a profile's arguments.
func (e *execution) restrictGit(ctx context.Context, cmd *dsl.Command) error {
	if programName(cmd.Argv[0]) != "git" {
		return nil
	}
	settings := [][2]string{
		{"core.fsmonitor", "false"}, {"core.hooksPath", os.DevNull}, {"safe.bareRepository", "explicit"},
		{"log.showSignature", "false"}, {"gpg.program", "false"}, {"gpg.ssh.program", "false"},
		{"gpg.x509.program", "false"},
		{"diff.submodule", "short"}, {"status.submoduleSummary", "false"},
	}
	filters, err := e.ws.Worktree.Git.Filters(ctx, filepath.Join(e.ws.Root, cmd.Dir))
	if err != nil {
		return err
	}
	for _, name := range filters {
		for _, key := range []string{"clean", "smudge", "process", "required"} {
			settings = append(settings, [2]string{"filter." + name + "." + key, ""})
		}
	}
	// git diff rewrites the index in spite of --no-optional-locks. This stops it, at
	// the price that --name-only also lists files that were only touched.
	if level, _ := e.ws.Sandbox.Level(ctx); level == result.LevelNone {
		settings = append(settings, [2]string{"diff.autoRefreshIndex", "false"})
	}

	env := map[string]string{}
	maps.Copy(env, cmd.Env)
	own, _ := strconv.Atoi(env["GIT_CONFIG_COUNT"])
	for i, setting := range settings {
		env[fmt.Sprint("GIT_CONFIG_KEY_", own+i)], env[fmt.Sprint("GIT_CONFIG_VALUE_", own+i)] = setting[0], setting[1]
	}
	env["GIT_CONFIG_COUNT"], env["GIT_OPTIONAL_LOCKS"] = strconv.Itoa(own+len(settings)), "0"
	if len(hostsOf(*cmd)) == 0 {
		env["GIT_ALLOW_PROTOCOL"] = "none" // a partial clone would fetch what it lacks
	}
	cmd.Env = env
	return nil
}
