package engine

import (
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/exec/trace"
	"example.com/verify/internal/testtool"
	"example.com/verify/result"
)

// parts are the test programs of a stage, such as those of Go's packages. Each has an entry of its
// own in the cache, with the files that it is built from and all that its processes used.
type parts struct {
	*testtool.Split
	// list has paths from the root. It is empty if the stage cannot be split.
	list []testtool.Part
	// listing is the command that listed them.
	listing runner.Result
}

// A partEntry is the pass of one part, which is stored once its round is known to have been undisturbed.
type partEntry struct {
	*cache.Entry
	sample string
}

// runParts runs the stage's command. It leaves out the parts whose results hold, and names their tests in the outcome.
func (s *stageRun) runParts(ctx context.Context) (cache.Outcome, runner.Result) {
	job := s.job
	if len(s.listParts(ctx)) == 0 {
		return runWithRetries(ctx, s.runner, job, s.st.Retries)
	}
	var stale []string
	for _, part := range s.parts.list {
		if entry := s.lookUpPart(ctx, part); entry != nil {
			s.st.reused = append(s.st.reused, entry)
		} else {
			stale = append(stale, part.Name)
		}
	}
	if len(stale) == 0 {
		res := s.parts.listing
		res.StdoutPreview, res.ArtifactURIs, res.DurationMs, res.Tests = "", nil, 0, &result.TestCounts{}
		report := result.Stage{Status: result.StatusPassed, Attempts: 1, Outcome: res.Outcome}
		return withReused(cache.Outcome{Report: report}, s.st.reused), res
	}
	job.Parts = s.parts.Programs
	if len(stale) < len(s.parts.list) {
		job.Argv = s.parts.Only(stale)
	}
	outcome, res := runWithRetries(ctx, s.runner, job, s.st.Retries)
	if outcome.Report.Attempts == 1 {
		s.keepParts(ctx, res)
	}
	return withReused(outcome, s.st.reused), res
}

// mayBeSplit reports whether nothing depends on the stage's tests all running at once.
func (s *stageRun) mayBeSplit() bool {
	st := s.st
	leavesFiles := len(st.Reports) > 0 || len(st.Outputs) > 0 && s.Graph.IsNeeded(st.Name)
	return s.tool != nil && s.tool.Split != nil && st.Cache && !s.NoCache && s.Sample == "" && !leavesFiles &&
		st.MinTests == 0 && st.MaxSkipped == nil
}

// listParts returns nothing if they cannot be listed. The stage's own command then says what is wrong.
func (s *stageRun) listParts(ctx context.Context) []testtool.Part {
	if s.parts != nil {
		return s.parts.list
	}
	s.parts = new(parts)
	if s.mayBeSplit() {
		s.parts.Split = s.tool.Split(s.job.Argv)
	}
	if s.parts.Split == nil {
		return nil
	}
	job := s.job
	job.Argv, job.Expect, job.Record.Reason = s.parts.List, runner.Expect{}, "list what is to be tested"
	res := s.runner.Run(ctx, job)
	if res.Usage == nil {
		return nil
	}
	s.parts.listing, s.earlier = res, append(s.earlier, res)
	if res.OK && res.Usage.Project != nil {
		s.readOutput(res, func(stdout io.Reader) { s.parts.list, _ = s.parts.Parts(stdout) })
	}
	for i := range s.parts.list {
		s.fromRoot(&s.parts.list[i])
	}
	return s.parts.list
}

func (s *stageRun) readOutput(res runner.Result, read func(stdout io.Reader)) {
	if file, err := s.store.OpenArtifact(res.ArtifactURIs[0]); err == nil {
		defer file.Close()
		read(file)
	}
}

// fromRoot makes a part's paths relative. One that is built from anything but plain sources is never reused.
func (s *stageRun) fromRoot(part *testtool.Part) {
	relative := func(path string) string {
		name, _ := filepath.Rel(s.tree.Project, path)
		return filepath.ToSlash(name)
	}
	part.Dir = relative(part.Dir)
	for i, path := range part.Files {
		part.Files[i] = relative(path)
		if file, ok := s.state.Sources.Lookup(part.Files[i]); !ok || !file.Mode.IsRegular() {
			part.ID = ""
		}
	}
}

// queryOf declares no inputs, so that a part's entry depends only on what was observed.
func (s *stageRun) queryOf(part testtool.Part) cache.Query {
	stage := *s.st.Stage
	stage.Inputs = []string{}
	fields := []string{part.Name, part.Dir, part.ID}
	// Its tests may start the tool, which need not open these files.
	for _, o := range s.overlooked() {
		fields = append(fields, o.options)
	}
	sample := "-part" + cache.Digest(fields...)
	return cache.Query{Stage: &stage, State: s.state, Needs: s.st.needKeys(), Sample: sample}
}

func (s *stageRun) lookUpPart(ctx context.Context, part testtool.Part) *cache.Entry {
	if part.ID == "" {
		return nil
	}
	entry, _ := s.cache.Lookup(ctx, s.queryOf(part))
	return entry
}

// keepParts makes an entry for each part that passed, and that has nothing to do with the others.
func (s *stageRun) keepParts(ctx context.Context, res runner.Result) {
	if !s.parts.coverRun(res) {
		return
	}
	var passed []string
	s.readOutput(res, func(stdout io.Reader) { passed = s.parts.Passed(stdout) })
	tests := map[string][]result.TestCase{}
	for _, t := range res.TestCases {
		tests[t.Class] = append(tests[t.Class], t)
	}
	for _, p := range res.Problems {
		passed = slices.DeleteFunc(passed, func(name string) bool { return name == p.TestClass })
	}
	common := s.commonUsage(res.Usage.Parts[""])
	for _, part := range s.parts.list {
		own := res.Usage.Parts[part.Dir]
		if part.ID == "" || !slices.Contains(passed, part.Name) || own == nil && len(tests[part.Name]) > 0 ||
			own != nil && sharesWrites(own.Project, res.Usage.Project) {
			continue
		}
		usage := &runner.Usage{Began: common.Began, Project: trace.Uses{}}
		for _, name := range part.Files {
			usage.Project[name] = trace.Read
		}
		usage = usage.With(common)
		if own != nil {
			usage = usage.With(own)
		}
		q, report := s.queryOf(part), result.Stage{Outcome: result.Outcome{OK: true}, TestCases: tests[part.Name]}
		entry := s.cache.NewEntry(ctx, q, cache.Run{Outcome: cache.Outcome{Report: report}, Usage: usage})
		s.st.parts = append(s.st.parts, partEntry{entry, q.Sample})
	}
}

// coverRun reports whether a command ended by itself, named each test, and started only the programs of known parts.
func (p *parts) coverRun(res runner.Result) bool {
	counts := res.Tests
	if !res.OK && res.Code != result.CodeExitNonzero || res.Mutated || res.Usage == nil || res.Usage.Parts == nil ||
		counts == nil || counts.Passed+counts.Failed+counts.Skipped != len(res.TestCases) {
		return false
	}
	unknown := maps.Clone(res.Usage.Parts)
	delete(unknown, "")
	for _, part := range p.list {
		delete(unknown, part.Dir)
	}
	return len(unknown) == 0
}

// commonUsage returns the inputs that all parts share: the files that the tool itself read,
// such as its settings and its compiler, except those that parts are built from.
func (s *stageRun) commonUsage(tool *runner.Usage) *runner.Usage {
	ofParts := map[string]bool{}
	for _, part := range s.parts.list {
		for _, name := range part.Files {
			ofParts[name] = true
		}
	}
	filesRead := func(uses trace.Uses) trace.Uses {
		uses = maps.Clone(uses)
		maps.DeleteFunc(uses, func(name string, use trace.Use) bool {
			return !use.Reads() || use&trace.List != 0 || ofParts[name] || strings.HasSuffix(name, s.parts.Sources)
		})
		return uses
	}
	return &runner.Usage{
		Began: tool.Began, Project: filesRead(tool.Project),
		Shared: filesRead(tool.Shared), Writable: filesRead(tool.Writable),
	}
}

// sharesWrites reports whether a part used a project path that it or another wrote.
func sharesWrites(part, all trace.Uses) bool {
	for name, use := range all {
		if use.Writes() && (part[name] != 0 || part[filepath.Dir(name)]&trace.List != 0) {
			return true
		}
	}
	return false
}

// withReused adds the tests of the parts that did not have to run.
func withReused(o cache.Outcome, reused []*cache.Entry) cache.Outcome {
	if len(reused) == 0 {
		return o
	}
	var counts result.TestCounts
	if o.Report.Tests != nil {
		counts = *o.Report.Tests
	}
	tests := slices.Clone(o.Report.TestCases)
	for _, entry := range reused {
		for _, t := range entry.Report.TestCases {
			tests = append(tests, t)
			if t.Outcome == result.TestSkipped {
				counts.Skipped++
			} else {
				counts.Passed++
			}
			o.Report.ReusedTests++
		}
	}
	o.Report.Tests, o.Report.TestCases = &counts, tests
	return o
}
