package schedule_test

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"example.com/verify/internal/engine/schedule"
	"example.com/verify/internal/testenv"
)

func TestEveryTaskRunsOnceWithinTheRules(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(0, 12).Draw(t, "tasks")
		tasks, after, group := make([]int, count), make([][]int, count), make([]int, count)
		for i := range tasks {
			tasks[i], group[i] = i, rapid.IntRange(0, 6).Draw(t, "group")
			after[i] = rapid.SliceOfN(rapid.IntRange(-1, i-1), 0, 3).Draw(t, "after") // -1 is not being run
		}
		rules := schedule.Rules[int]{
			Parallel:  rapid.IntRange(1, 4).Draw(t, "parallel"),
			After:     func(i int) []int { return after[i] },
			Conflicts: func(a, b int) bool { return group[a] == group[b] },
		}
		var mu sync.Mutex
		running, ended := []int{}, []int{-1}
		schedule.Run(rapid.Permutation(tasks).Draw(t, "order"), rules, func(task int) {
			mu.Lock()
			if len(running) == rules.Parallel ||
				slices.ContainsFunc(running, func(other int) bool { return rules.Conflicts(task, other) }) ||
				slices.ContainsFunc(after[task], func(need int) bool { return !slices.Contains(ended, need) }) {
				t.Errorf("%d started beside %v, after %v", task, running, ended)
			}
			running = append(running, task)
			mu.Unlock()
			time.Sleep(50 * time.Microsecond)
			mu.Lock()
			running, ended = slices.DeleteFunc(running, func(i int) bool { return i == task }), append(ended, task)
			mu.Unlock()
		})
		if slices.Sort(ended); !slices.Equal(ended[1:], tasks) {
			t.Fatalf("these ran: %v", ended[1:])
		}
	})
}

func TestAFreeSlotIsUsedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now() // the bubble's clock, not the machine's
		schedule.Run([]int{9, 2, 3, 4}, schedule.Rules[int]{
			Parallel:  2,
			After:     func(int) []int { return nil },
			Conflicts: func(_, _ int) bool { return false },
		}, func(hours int) { time.Sleep(time.Duration(hours) * time.Hour) })
		if took := time.Since(began); took != 9*time.Hour {
			t.Errorf("the short tasks did not all run beside the long one: %v", took)
		}
	})
}
