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
	Declared    result.Location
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
	// CachesOnly says that the stage only downloads: what it writes in the build tree is discarded.
	CachesOnly bool
}

const (
	stageTimeout = 10 * time.Minute
	maxRetries   = 100
)

func stageSchema() schema {
	return commandSchema.with(schema{attributes: []string{
		"needs", "inputs", "enabled", "for_each", "advisory", "fail_on", "min_tests",
		"max_skipped", "retries", "pass_files", "fixes", "cache", "pinned",
		"tracks_deletions", "caches_only",
	}})
}

func (m *module) decodeStages(defaults Command) []Stage {
	all := instances{blocks: map[string]*expansion{}}
	for _, block := range m.named("stage") {
		m.checkName(block)
		all.expand(block, m.openBlock(block, stageSchema()), defaults)
	}
	return all.link(m)
}

// decodeStageBlock reads all of a stage but its name and its place in the graph.
func decodeStageBlock(b body, defaults Command) Stage {
	s := Stage{Command: decodeRunnable(b, defaults, stageTimeout)}
	s.Cache = !s.Network.Open && len(s.Network.Hosts)+len(s.Sockets)+len(s.Secrets) == 0
	set(b, "cache", &s.Cache, value.boolean)
	set(b, "inputs", &s.Inputs, listOf(value.inputGlob))
	set(b, "advisory", &s.Advisory, value.boolean)
	set(b, "fail_on", &s.FailOn, oneOf(result.SeverityError, result.SeverityWarning))
	set(b, "min_tests", &s.MinTests, atLeast(0))
	set(b, "max_skipped", &s.MaxSkipped, value.bound)
	set(b, "retries", &s.Retries, between(0, maxRetries))
	set(b, "pass_files", &s.PassFiles, value.boolean)
	set(b, "fixes", &s.Fixes, value.boolean)
	set(b, "tracks_deletions", &s.TracksDeletions, value.boolean)
	set(b, "caches_only", &s.CachesOnly, value.boolean)
	extend(b, "pinned", &s.Pinned, value.glob)

	if s.Fixes {
		s.Writes = formatterWrites(b, s)
	}
	return s
}

// formatterWrites lets a formatter that names no writes of its own edit its inputs.
func formatterWrites(b body, s Stage) []string {
	if _, own := b.get("writes"); own {
		return s.Writes
	}
	if s.Inputs == nil {
		return []string{"**"}
	}
	return unique(slices.Concat(s.Inputs, s.Writes))
}
