package agentcmds

import (
	"maps"
	"path/filepath"
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/internal/store"
)

// lendGradleHome lets a command read what the stages downloaded. Other tools
// fetch into a folder of the user's, but Gradle's home is in the stages' own
// ~/.cache, which a profile must never write.
func (e *execution) lendGradleHome(cmd *dsl.Command) {
	home := filepath.Join(e.ws.RunnerOptions(e.config, store.BySystem, e.journal).HomeCache, "gradle")
	caches := filepath.Join(home, "caches")
	env := map[string]string{"FETCHED_GRADLE_HOME": home, "GRADLE_RO_DEP_CACHE": caches}
	maps.Copy(env, cmd.Env)
	downloads := []string{filepath.Join(caches, "modules-2"), filepath.Join(home, "wrapper")}
	cmd.Env, cmd.Reads = env, slices.Concat(cmd.Reads, downloads)
}
