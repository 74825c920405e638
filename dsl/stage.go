package dsl

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"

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
	// Use is nil for a stage of the project's own files. It is no part of what the stage does.
	Use *StageUse `json:"-"`
	// MissingPackages are the system packages that CI installs for it and this machine lacks. They explain a failure.
	MissingPackages []string `json:"-"`
	// MissingSubmodules are the folders of those that are not checked out. They explain a failure too.
	MissingSubmodules []string `json:"-"`
	// InCI is nil unless it runs a command of the project's CI.
	InCI *PlaceInCI `json:"-"`
	// Installs says that it is a stack's install of dependencies, which judges no code.
	Installs bool `json:"-"`
	// Overridden are the attributes that a use block sets for it.
	Overridden []string `json:"-"`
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
	// CachesOnly says that the stage only downloads: what it writes in the build tree is discarded, but for
	// its outputs.
	CachesOnly bool
	// DiscardNewFiles lets it leave new files in the build tree that git does not ignore.
	DiscardNewFiles bool
	// WatchNewFiles matches the files for which DiscardNewFiles does not hold.
	WatchNewFiles []string
	// WatchEdits matches the sources that it may not change, though Outputs or DiscardEdits match them.
	WatchEdits []string
	// DiscardEdits matches the sources that it may rewrite. Those edits are dropped, with a warning.
	DiscardEdits []string
	// PassEdits says that the stages which need it see those edits all the same.
	PassEdits bool
	// OwnCheckout runs it in a build tree that has no other stage's files, and keeps none of its own.
	OwnCheckout bool
	// AsCommitted says that git in its build tree shows the uncommitted work as a commit.
	AsCommitted bool
	// Workers are texts that mark the command lines of the processes that may outlast the command.
	// WorkersReread matches the files whose changes those notice.
	Workers, WorkersReread []string
	// MergeArgs are the last words of a linter's command, which may be run within another stage's.
	MergeArgs []string
}

// A StageUse says where a module's stage can be changed.
type StageUse struct {
	// Block is the header of the use block that gives the stage.
	Block result.Location
	// Labels are those by which a stage block within it reaches the stage, from the widest to the narrowest.
	Labels []string
}

const (
	stageTimeout = 10 * time.Minute
	// presetTimeout is longer, since no one has fitted it to the project, and CI would wait for hours.
	presetTimeout = 30 * time.Minute
	maxRetries    = 100
)

var stageFields = sync.OnceValue(func() fields[Stage] {
	severities := choiceType(result.SeverityError, result.SeverityWarning)
	return fields[Stage]{
		unbound[Stage]("needs", needsType(),
			"stages that must pass first, such as `[stage.compile]`. Inner lists are flattened and `null` is left out"),
		bind("inputs", listType("globs", globType(value.inputGlob)), func(s *Stage) *[]string { return &s.Inputs },
			"files that its result depends on, besides those that it is seen to use. "+
				"The last glob that matches a file decides, and `[\"!**/*.md\"]` is all but those. "+
				"One that matches nothing gives a note",
		).ifAbsent("every file that git does not ignore"),
		unbound[Stage]("enabled", boolType().Type,
			"`false` leaves the stage out. Stages that need it wait for its own `needs` instead").ifAbsent("`true`"),
		unbound[Stage]("for_each", forEachType(), "makes one instance of the stage for each element"),
		bind("advisory", boolType(), func(s *Stage) *bool { return &s.Advisory },
			"reports its failure without failing the run or skipping other stages"),
		bind("fail_on", severities, func(s *Stage) *result.Severity { return &s.FailOn },
			"a problem of this severity or worse fails the stage, even if the command exits 0"),
		bind("min_tests", numberType(atLeast(0)), func(s *Stage) *int { return &s.MinTests },
			"the fewest tests that it must report"),
		bind("max_skipped", boundType(), func(s *Stage) **int { return &s.MaxSkipped },
			"the most tests that it may skip").ifAbsent("no bound"),
		bind("retries", numberType(between(0, maxRetries)), func(s *Stage) *int { return &s.Retries },
			"how many times to retry after a failure, up to 100. A pass on a retry is reported as flaky"),
		bind("pinned", globsType(), func(s *Stage) *[]string { return &s.Pinned },
			"if these files differ from the base, the stage must also pass with the base's versions"),
		bind("pass_files", boolType(), func(s *Stage) *bool { return &s.PassFiles },
			"appends its input files to the command, over several calls if they do not fit in one"),
		bind("fixes", boolType(), func(s *Stage) *bool { return &s.Fixes },
			"marks a formatter. Its edits are reported as problems, and kept only under `--fix`. Without "+
				"`writes`, it may edit its `inputs`"),
		bind("tracks_deletions", boolType(), func(s *Stage) *bool { return &s.TracksDeletions },
			"keeps its outputs when an input is deleted, for a tool that notices that itself"),
		bind("caches_only", boolType(), func(s *Stage) *bool { return &s.CachesOnly },
			"marks a stage that runs only to fill its `caches`. Its writes in the project are undone, except "+
				"`outputs`"),
		bind("discard_new_files", boolType(), func(s *Stage) *bool { return &s.DiscardNewFiles },
			"treats the files that it creates as ignored"),
		bind("watch_edits", listType("globs", globType(value.inputGlob)),
			func(s *Stage) *[]string { return &s.WatchEdits },
			"sources whose change fails it in spite of `outputs` and `discard_edits`"),
		bind("watch_new_files", listType("globs", globType(value.inputGlob)),
			func(s *Stage) *[]string { return &s.WatchNewFiles },
			"new files that fail it in spite of `discard_new_files`"),
		bind("discard_edits", globsType(), func(s *Stage) *[]string { return &s.DiscardEdits },
			"source files that it may rewrite. The edits are dropped, with a warning"),
		bind("pass_edits", boolType(), func(s *Stage) *bool { return &s.PassEdits },
			"lets the stages that need it see the edits of `discard_edits`"),
		bind("own_checkout", boolType(), func(s *Stage) *bool { return &s.OwnCheckout },
			"runs it in a copy of the project that has no other stage's files, and drops its new files"),
		bind("as_committed", boolType(), func(s *Stage) *bool { return &s.AsCommitted },
			"has git show it your uncommitted work as a commit, as in CI. The presets have it"),
		bind("merge_args", textsType(), func(s *Stage) *[]string { return &s.MergeArgs },
			"the last arguments of a linter's command. If another stage's command starts like the rest, these "+
				"are added to that command, so that the tool starts once"),
		bind("workers", listType("strings", stringType("string", "GradleDaemon", value.workerMark)),
			func(s *Stage) *[]string { return &s.Workers },
			"lets a daemon stay for the next run, if its command line contains one of these texts"),
		bind("workers_reread", listType("globs", globType(value.inputGlob)),
			func(s *Stage) *[]string { return &s.WorkersReread },
			"files that its workers read again in each run. A change to any other file that they used ends them"),
		bind("cache", boolType(), func(s *Stage) *bool { return &s.Cache },
			"a pass is reused until something that it depends on changes",
		).ifAbsent("`true`, unless it has network, sockets or secrets"),
	}
})

func stageBlock() *Block {
	return &Block{
		Type: "stage", Named: true, Meaning: "a check that the system runs",
		Attributes: slices.Concat(commandAttributes(), stageFields().describe(Stage{})),
		Blocks:     []*Block{limitsBlock()},
	}
}

// overrideBlock describes a stage block within a use block.
func overrideBlock() *Block {
	block := stageBlock()
	block.Meaning = "changes to one of the module's stages"
	for i, attr := range block.Attributes {
		if attr.Name == "for_each" {
			attr = Attribute{Name: "extra_args", Type: textsType().Type, Meaning: "adds to the end of the command"}
		} else if attr.Type.Merge == Replace {
			attr.Required, attr.Default = false, "as in the module"
		}
		block.Attributes[i] = attr
	}
	return block
}

// decodeStages adds the module's stages, and those of the modules that it uses, in the order of declaration.
func (m *module) decodeStages(defaults Command) {
	m.checkUnique(m.blocks["stage"])
	m.stages.list = slices.Grow(m.stages.list, len(m.blocks["stage"]))
	for _, block := range m.stagesAndUses {
		switch {
		case block.Type == "use":
			m.decodeUse(block, defaults)
		case m.hasChecks(block):
			m.stages.expandChecks(block, m.openStage(block), defaults)
		default:
			m.stages.expand(block, m.openStage(block), defaults)
		}
	}
}

func (m *module) hasChecks(block *hclsyntax.Block) bool {
	return m.stack != nil && block.Body.Attributes["checks"] != nil
}

// openStage opens a stage block once, for all uses of its module.
func (m *module) openStage(block *hclsyntax.Block) body {
	b, isOpen := m.openStages[block]
	if !isOpen {
		schema := m.schema.Block("stage")
		if m.hasChecks(block) {
			schema = schema.with("checks")
		}
		m.checkName(block)
		b = scope{module: m}.openAs(block, schema)
		m.openStages[block] = b
	}
	return b
}

// decodeStageBlock reads all of a stage but its name and its place in the graph.
// The check, and then each override, is laid over the block as the block is over the defaults.
func decodeStageBlock(b body, c Check, overrides []body, defaults Command) Stage {
	timeout := stageTimeout
	if b.stack != nil {
		timeout = presetTimeout
	}
	s := Stage{Command: decodeRunnable(b, defaults, timeout)}
	stageFields().decode(b, &s)
	c.applyToStage(&s)
	for _, o := range overrides {
		s.Command = decodeCommand(o, s.Command)
		stageFields().decode(o, &s)
		s.Overridden = slices.AppendSeq(s.Overridden, maps.Keys(o.attributes))
		var args []string
		set(o, "extra_args", &args, listOf(value.text))
		s.Argv = c.withArgs(s.Argv, args)
	}

	slices.Sort(s.Overridden)
	isSet := func(name string) bool {
		has := func(layer body) bool { return layer.has(name) }
		return has(b) || slices.ContainsFunc(overrides, has)
	}
	if !isSet("cache") {
		s.Cache = s.isOffline()
	}
	if s.Fixes && !isSet("writes") {
		s.Writes = formatterWrites(s)
	}
	return s
}

func (v value) workerMark() (string, bool) {
	text, ok := v.text()
	if ok && strings.TrimSpace(text) == "" {
		return "", v.invalid("Empty worker", "It would match every process. Give a part of the worker's command line.")
	}
	return text, ok
}

// isOffline reports whether the stage reaches nothing that may change between two runs.
func (s *Stage) isOffline() bool {
	return !s.Network.Open && len(s.Network.Hosts)+len(s.Sockets)+len(s.Secrets) == 0
}

// formatterWrites lets a formatter that names no writes of its own edit its inputs.
func formatterWrites(s Stage) []string {
	if s.Inputs == nil {
		return []string{"**"}
	}
	return union(s.Inputs, s.Writes)
}

// A PlaceInCI says which files a stage's command finds when CI runs it.
type PlaceInCI struct {
	// Earlier names the stages whose commands come before it in a job.
	Earlier []string
	// Builds says that its command is a build.
	Builds bool
	// MayHaveMore says that it may find other files than those of the project and of these stages.
	MayHaveMore bool
}
