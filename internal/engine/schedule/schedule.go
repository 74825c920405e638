// Package schedule runs tasks in parallel, each after those that it waits for. Start at [Run].
// It knows nothing of what a task does.
package schedule

import (
	"slices"

	"github.com/sourcegraph/conc"
)

// Rules say when a task may start.
type Rules[T comparable] struct {
	// Parallel is how many may run at once.
	Parallel int
	// After returns what a task waits for. Tasks that are not being run do not count. There must be no cycle.
	After func(T) []T
	// Conflicts reports whether two tasks may not run at the same time.
	Conflicts func(a, b T) bool
}

// Run calls do once for every task. Among tasks that may start, the first in the list does.
func Run[T comparable](tasks []T, rules Rules[T], do func(T)) {
	q := newQueue(tasks, rules)
	var workers conc.WaitGroup
	defer workers.Wait()
	finished := make(chan int, len(tasks))
	for range tasks {
		for i, ok := q.take(); ok; i, ok = q.take() {
			workers.Go(func() {
				defer func() { finished <- i }()
				do(tasks[i])
			})
		}
		q.finish(<-finished)
	}
}

// A queue knows tasks by their positions.
type queue[T comparable] struct {
	tasks []T
	rules Rules[T]
	// waits counts what each task still waits for, and next is its reverse.
	waits          []int
	next           [][]int
	ready, running []int
}

func newQueue[T comparable](tasks []T, rules Rules[T]) *queue[T] {
	q := &queue[T]{tasks: tasks, rules: rules, waits: make([]int, len(tasks)), next: make([][]int, len(tasks))}
	positions := make(map[T]int, len(tasks))
	for i, task := range tasks {
		positions[task] = i
	}
	for i, task := range tasks {
		for _, earlier := range rules.After(task) {
			if at, scheduled := positions[earlier]; scheduled {
				q.waits[i]++
				q.next[at] = append(q.next[at], i)
			}
		}
		if q.waits[i] == 0 {
			q.ready = append(q.ready, i)
		}
	}
	return q
}

// take returns a task that may start now.
func (q *queue[T]) take() (task int, ok bool) {
	if len(q.running) >= max(q.rules.Parallel, 1) {
		return 0, false
	}
	at := slices.IndexFunc(q.ready, func(i int) bool {
		clashes := func(other int) bool { return q.rules.Conflicts(q.tasks[i], q.tasks[other]) }
		return !slices.ContainsFunc(q.running, clashes)
	})
	if at < 0 {
		return 0, false
	}
	task = q.ready[at]
	q.ready, q.running = slices.Delete(q.ready, at, at+1), append(q.running, task)
	return task, true
}

func (q *queue[T]) finish(task int) {
	q.running = slices.DeleteFunc(q.running, func(i int) bool { return i == task })
	for _, i := range q.next[task] {
		q.waits[i]--
		if q.waits[i] == 0 {
			at, _ := slices.BinarySearch(q.ready, i)
			q.ready = slices.Insert(q.ready, at, i)
		}
	}
}
