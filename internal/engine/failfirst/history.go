// Package failfirst chooses what to run first, so that a failure is found early, and says when
// the failure of a few tests stands for that of their stage. Start at [Record.Choose]. It runs nothing.
package failfirst

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/verify/internal/store"
	"example.com/verify/internal/testtool"
	"example.com/verify/result"
)

// maxRecords bounds a history, whose stages may be renamed for ever.
const maxRecords = 20_000

// A Record is what a stage's earlier runs have shown. The zero value knows nothing.
type Record struct {
	Failed bool `json:"failed,omitempty"`
	// Took is the time of its last whole run.
	Took time.Duration `json:"took"`
	// Groups are those of that run, and Tests holds a hash of the name of each of its tests.
	Groups []Group `json:"groups,omitempty"`
	Tests  []byte  `json:"tests,omitempty"`
	// Failures identifies each test that failed in it, with its message.
	Failures []uint32 `json:"failures,omitempty"`

	// Failing are the groups that failed in its last run, whole or not.
	Failing []string `json:"failing,omitempty"`
	// Unconfirmed counts the runs in a row that ended at a failure which no whole run has shown.
	Unconfirmed int `json:"unconfirmed,omitempty"`
	// Dependent are the groups that have failed alone and then passed among the rest.
	Dependent []string `json:"dependent,omitempty"`
	// Startup is what the tool took besides its tests, when that was last measured.
	Startup time.Duration `json:"startup,omitempty"`
}

// A Group is a set of tests that can be asked for, such as a file.
type Group struct {
	Name string        `json:"name"`
	Path string        `json:"path,omitempty"`
	Took time.Duration `json:"took"`
}

// A History holds the record of each stage of a project. It is safe for concurrent use.
// It never decides a pass, so what it cannot read or write costs only time.
type History struct {
	shelf store.Shelf[map[string]Record]

	mu      sync.Mutex
	records map[string]Record
	dirty   bool
}

// Open returns the history in a folder of a store. It is read on first use.
func Open(s *store.Store, folder string) *History {
	return &History{shelf: store.ShelfOf[map[string]Record](s, folder)}
}

const document = "stages"

func (h *History) lock() (unlock func()) {
	h.mu.Lock()
	if h.records == nil {
		h.records, _ = h.shelf.Get(document)
		if h.records == nil || len(h.records) > maxRecords {
			h.records = map[string]Record{}
		}
	}
	return h.mu.Unlock
}

// Get returns a stage's record.
func (h *History) Get(stage string) Record {
	defer h.lock()()
	return h.records[stage]
}

// Put replaces a stage's record.
func (h *History) Put(stage string, r Record) {
	defer h.lock()()
	h.records[stage], h.dirty = r, true
}

// Close stores the history.
func (h *History) Close() {
	if h.dirty {
		_ = h.shelf.Delete(document) // some file systems flush a file that replaces another
		_ = h.shelf.Put(document, h.records)
	}
}

// Compare orders stages: those that failed last time first, and then the quickest.
func Compare(a, b Record) int {
	switch {
	case a.Failed == b.Failed:
		return cmp.Compare(a.Took, b.Took)
	case a.Failed:
		return -1
	}
	return 1
}

// A Run is how some or all of a stage's tests ended.
type Run struct {
	Report   result.Stage
	Problems []result.Problem
}

func (run Run) took() time.Duration { return time.Duration(run.Report.DurationMs) * time.Millisecond }

// AfterWhole returns the record after a run of the whole stage. tool may be nil. early is the
// run of a few tests that came before it, if any.
func (r Record) AfterWhole(tool *testtool.Tool, run, early Run) Record {
	r.Failed = !run.Report.OK
	// A run that reached no test, as when the code does not compile, says nothing of their times.
	if tool != nil && r.Failed && len(run.Report.TestCases) == 0 {
		return r
	}
	r.Took, r.Unconfirmed = run.took(), 0
	if tool == nil {
		return r
	}
	before := r.Groups
	r.Failing, r.Groups, r.Tests, r.Failures = failingGroups(tool, run), nil, nil, nil
	for _, group := range failingGroups(tool, early) {
		if !slices.Contains(r.Failing, group) && (run.Report.OK || len(r.Failing) > 0) {
			r.Dependent = append(slices.Clip(r.Dependent), group)
		}
	}
	for _, p := range run.Problems {
		if p.Category == result.CategoryTest {
			r.Failures = append(r.Failures, hash(p.TestClass, p.TestName, p.Message))
		}
	}
	if namesAll(run.Report) {
		r.Groups = groupsOf(tool, run)
		if run.Report.ReusedTests > 0 {
			keepTimes(r.Groups, before)
		}
		for _, t := range run.Report.TestCases {
			r.Tests = binary.LittleEndian.AppendUint32(r.Tests, hash(t.Class, t.Name))
		}
	}
	return r
}

func namesAll(report result.Stage) bool {
	counts := report.Tests
	return counts != nil && !counts.OnlyOnFailure && counts.Passed+counts.Failed+counts.Skipped <= len(report.TestCases)
}

// groupsOf gives each group the time of its tests or, if the tool reports none, an even share for each test.
func groupsOf(tool *testtool.Tool, run Run) []Group {
	tests := run.Report.TestCases
	isTimed := slices.ContainsFunc(tests, func(t result.TestCase) bool { return t.Took > 0 })
	var groups []Group
	places := map[string]int{}
	for _, t := range tests {
		name := tool.Group(t)
		if name == "" {
			continue
		}
		if _, known := places[name]; !known {
			places[name], groups = len(groups), append(groups, Group{Name: name, Path: t.Path})
		}
		if !isTimed && run.Report.ReusedTests == 0 {
			t.Took = run.took() / time.Duration(len(tests))
		}
		groups[places[name]].Took += t.Took
	}
	return groups
}

// keepTimes gives the groups that did not run, since their results were reused, the times that they had before.
func keepTimes(groups, before []Group) {
	took := map[string]time.Duration{}
	for _, g := range before {
		took[g.Name] = g.Took
	}
	for i, g := range groups {
		groups[i].Took = cmp.Or(g.Took, took[g.Name])
	}
}

func failingGroups(tool *testtool.Tool, run Run) []string {
	var groups []string
	for _, t := range run.Report.TestCases {
		if name := tool.Group(t); t.Outcome == result.TestFailed && name != "" {
			groups = append(groups, name)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

func hash(fields ...string) uint32 {
	sum := fnv.New32a()
	sum.Write([]byte(strings.Join(fields, "\x00")))
	return sum.Sum32()
}
