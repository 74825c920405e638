package parsers

import (
	"io"
	"iter"
	"strings"

	"example.com/verify/parsers/internal/kit"
)

const (
	// maxTasks is how many tasks of one log get parsers of their own. The lines of any more are read as they stand.
	maxTasks = 2000
	// maxTaskDepth is how many runners may stand within one another.
	maxTaskDepth = 4
)

// A router takes apart the log of a task runner such as Turborepo, pnpm or Nx. It gives
// the lines of each task, less their prefix, to parsers that stand in the member's folder.
type router struct {
	reader *logReader
	depth  int
	labels labelReader
	// byLabel holds the tasks whose lines have a prefix, and block the one whose lines follow a heading.
	byLabel map[string]*task
	block   *task
	all     []*task
}

func newRouter(reader *logReader, depth int) *router {
	r := &router{reader: reader, depth: depth, byLabel: map[string]*task{}}
	r.labels = labelReader{project: reader.found.Project, members: reader.members, nested: depth > 0}
	r.labels.noteCommand("$ " + strings.Join(reader.found.Project.Command, " "))
	return r
}

// route reports whether a line was given to a task.
func (r *router) route(text string) bool {
	// In a block, any label but Nx's own is that of a runner within the task.
	if label, rest := cutLabel(text); label != "" && (r.block == nil || r.labels.isStreamed(label)) {
		if t := r.labelled(label, rest); t != nil {
			if strings.HasSuffix(label, "$") {
				rest = "$ " + rest
			}
			t.give(rest)
			return true
		}
	}
	if called, ok := r.labels.heading(text); ok {
		if r.block = nil; called != "" {
			r.block = r.start(called)
		}
	}
	if r.block == nil {
		r.labels.noteCommand(text)
		return false
	}
	r.block.give(text)
	return true
}

// labelled returns the task of a label, or nil if nothing has shown it to be one.
func (r *router) labelled(label, rest string) *task {
	key := label
	if name, first := strings.CutSuffix(label, "$"); first {
		key = name + ":"
	}
	t := r.byLabel[key]
	if t != nil {
		return t
	}
	if called, ok := r.labels.opens(label, rest); ok {
		if t = r.start(called); t != nil {
			r.byLabel[strings.Clone(key)] = t
		}
	}
	return t
}

// start returns nil if there is no room for another task.
func (r *router) start(called string) *task {
	if r.reader.tasks == maxTasks || r.depth == maxTaskDepth {
		return nil
	}
	r.reader.tasks++
	found := r.reader.found
	t := &task{
		found: found, project: r.reader.members.locator(found.Project, strings.Clone(called)),
		tallies: map[string]*kit.Tally{},
	}
	t.resume, t.stop = iter.Pull(func(wait func(struct{}) bool) {
		t.wait = wait
		_ = r.reader.read(t, r.reader.collectors(), r.depth+1) // reading a task cannot fail
	})
	r.all = append(r.all, t)
	return t
}

// end lets the parsers of each task finish, and adds its counts to those of the log.
func (r *router) end() {
	for _, t := range r.all {
		t.run(t.stop)
		for tool, tally := range t.tallies {
			sum := t.found.Tallies[tool]
			sum.Listed, sum.Summed = kit.AddCounts(sum.Listed, tally.Listed), kit.AddCounts(sum.Summed, tally.Summed)
			sum.Spoke = sum.Spoke || tally.Spoke
		}
	}
}

// A task is the output of one script of one member, as a reader. Its parsers run in a
// coroutine, since those of documents pull their lines, and it holds only the line in hand.
type task struct {
	found   *kit.Collection
	project *kit.Locator
	tallies map[string]*kit.Tally

	unread string
	resume func() (struct{}, bool)
	stop   func()
	wait   func(struct{}) bool
}

func (t *task) give(text string) {
	t.unread = text + "\n"
	t.run(func() { t.resume() })
}

// run takes a step with the task's folder and counts in the collection, which all tasks share so that its limits hold.
func (t *task) run(step func()) {
	project, tallies := t.found.Project, t.found.Tallies
	t.found.Project, t.found.Tallies = t.project, t.tallies
	step()
	t.found.Project, t.found.Tallies = project, tallies
}

func (t *task) Read(p []byte) (int, error) {
	if t.unread == "" && !t.wait(struct{}{}) {
		return 0, io.EOF
	}
	n := copy(p, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}
