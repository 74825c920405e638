package dsl

import (
	"slices"
	"time"

	"example.com/verify/result"
)

// A Stage is one check that the system runs.
type Stage struct {
	// Name is "test", or "test[api]" for an instance; Block is "test" for both.
	Name, Block string
	// Declared is its block. For a built-in module it is the line of the project's
	// own files that names the check, or else the manifest.
	Declared result.Location
	// BuiltIn says that it comes from a built-in module.
	BuiltIn bool
	Command
	// Needs names instances. A disabled stage is replaced by what it needs.
	Needs []string
	// Inputs is nil for every file that git does not ignore.
	Inputs   []string
	Advisory bool
	// FailOn is empty when problems alone do not fail the stage.
	FailOn   result.Severity
	MinTests int
	// MaxSkipped is nil for no bound.
	MaxSkipped *int
	Retries    int
	PassFiles  bool
	Fixes      bool
	Cache      bool
	Pinned     []string
	// TracksDeletions says that the tool itself discards what it built from a deleted source.
	TracksDeletions bool
	// CachesOnly says that the stage only downloads: what it writes in the build tree is discarded, but for its outputs.
	CachesOnly bool
	// DiscardNewFiles lets it leave new files in the build tree that git does not ignore.
	DiscardNewFiles bool
}

const (
	stageTimeout = 10 * time.Minute
	maxRetries   = 100
)

func stageSchema() schema {
	return commandSchema.with(schema{attributes: []string{
		"needs", "inputs", "enabled", "for_each", "advisory", "fail_on", "min_tests",
		"max_skipped", "retries", "pass_files", "fixes", "cache", "pinned",
		"tracks_deletions", "caches_only", "discard_new_files",
	}})
}

// overrideSchema is that of a stage block within a use block.
func overrideSchema() schema {
	s := stageSchema()
	s.attributes[slices.Index(s.attributes, "for_each")] = "extra_args"
	return s
}

// decodeStages adds the module's stages, and those of the modules that it uses, in the order of declaration.
func (m *module) decodeStages(defaults Command) {
	m.checkUnique(m.blocks["stage"])
	for _, block := range m.stagesAndUses {
		switch {
		case block.Type == "use":
			m.decodeUse(block, defaults)
		case m.stack != nil && block.Body.Attributes["checks"] != nil:
			withChecks := stageSchema().with(schema{attributes: []string{"checks"}})
			m.stages.expandChecks(block, m.openBlock(block, withChecks), defaults)
		default:
			m.checkName(block)
			m.stages.expand(block, m.openBlock(block, stageSchema()), defaults)
		}
	}
}

// decodeStageBlock reads all of a stage but its name and its place in the graph.
// The check, and then each override, is laid over the block as the block is over the defaults.
func decodeStageBlock(b body, c Check, overrides []body, defaults Command) Stage {
	s := Stage{Command: decodeRunnable(b, defaults, stageTimeout)}
	s.decodeAttributes(b)
	c.layOver(&s)
	for _, o := range overrides {
		s.Command = decodeCommand(o, s.Command)
		s.decodeAttributes(o)
		var args []string
		set(o, "extra_args", &args, listOf(value.text))
		s.Argv = append(s.Argv, args...)
	}

	s.Cache = s.isOffline()
	namesWrites := false
	for _, layer := range slices.Concat([]body{b}, overrides) {
		set(layer, "cache", &s.Cache, value.boolean)
		_, own := layer.get("writes")
		namesWrites = namesWrites || own
	}
	if s.Fixes && !namesWrites {
		s.Writes = formatterWrites(s)
	}
	return s
}

// isOffline reports whether the stage reaches nothing that may change between two runs.
func (s *Stage) isOffline() bool {
	return !s.Network.Open && len(s.Network.Hosts)+len(s.Sockets)+len(s.Secrets) == 0
}

func (s *Stage) decodeAttributes(b body) {
	set(b, "inputs", &s.Inputs, listOf(value.inputGlob))
	set(b, "advisory", &s.Advisory, value.boolean)
	set(b, "fail_on", &s.FailOn, oneOf(result.SeverityError, result.SeverityWarning))
	set(b, "min_tests", &s.MinTests, atLeast(0))
	set(b, "max_skipped", &s.MaxSkipped, value.bound)
	set(b, "retries", &s.Retries, between(0, maxRetries))
	set(b, "pass_files", &s.PassFiles, value.boolean)
	set(b, "fixes", &s.Fixes, value.boolean)
	set(b, "tracks_deletions", &s.TracksDeletions, value.boolean)
	set(b, "discard_new_files", &s.DiscardNewFiles, value.boolean)
	set(b, "caches_only", &s.CachesOnly, value.boolean)
	extend(b, "pinned", &s.Pinned, value.glob)
}

// formatterWrites lets a formatter that names no writes of its own edit its inputs.
func formatterWrites(s Stage) []string {
	if s.Inputs == nil {
		return []string{"**"}
	}
	return unique(slices.Concat(s.Inputs, s.Writes))
}
