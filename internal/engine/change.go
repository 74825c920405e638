package engine

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/repo/snapshot"
)

// An installChange tells whether the work that is being verified can have broken an install.
type installChange struct {
	stage *dsl.Stage
	// before returns the sources without that work, or nil if they are not known.
	before func() *snapshot.Snapshot
	now    *snapshot.Snapshot
	read   func(from *snapshot.Snapshot, name string) ([]byte, error)
}

// changeTo compares a stage's files with those of the base. With no base, the last commit may be
// the work that is being verified, so it compares them with those of the one before it.
func (e *engine) changeTo(ctx context.Context, stage *dsl.Stage) installChange {
	before := func() *snapshot.Snapshot {
		if e.Base != nil {
			return e.Base
		}
		commit, err := e.runner.Worktree.Git.FindCommit(ctx, "HEAD^")
		if err != nil {
			return nil
		}
		sources, _ := e.runner.Worktree.At(ctx, commit) // Without them, the change may have done anything.
		return sources
	}
	read := func(from *snapshot.Snapshot, name string) ([]byte, error) { return from.ReadFile(ctx, name) }
	return installChange{stage: stage, before: sync.OnceValue(before), now: e.state.Sources, read: read}
}

// editedAmong returns the stage's inputs, and the further files, that differ. It reports whether that is known.
func (c installChange) editedAmong(further []string) (edited []string, known bool) {
	if c.before() == nil {
		return nil, false
	}
	inputs := slices.Concat(cache.Inputs(c.stage, c.before()), cache.Inputs(c.stage, c.now))
	if declaring, found := c.now.Lookup(c.stage.Declared.Path); found && len(inputs) == 0 {
		inputs = append(inputs, declaring) // It installs a tool, which that file names.
	}
	names := slices.Clone(further)
	for _, file := range inputs {
		names = append(names, file.Path)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		old, _ := c.before().Lookup(name)
		now, _ := c.now.Lookup(name)
		return old.Equal(now)
	}), len(inputs) > 0
}

// MayEdit is that of [runner.Change].
func (c installChange) MayEdit(further []string) bool {
	edited, known := c.editedAmong(further)
	return !known || len(edited) > 0
}

// MayConcern is that of [runner.Change]. An input that has lost words may have lost a registry's address.
func (c installChange) MayConcern(line string) bool {
	edited, known := c.editedAmong(nil)
	return !known || slices.ContainsFunc(edited, func(name string) bool {
		old, errOld := c.read(c.before(), name)
		now, errNow := c.read(c.now, name)
		oldWords, nowWords := wordsOf(string(old)), wordsOf(string(now))
		gained := map[string]int{}
		for _, word := range nowWords {
			gained[word]++
		}
		for _, word := range oldWords {
			gained[word]--
		}
		return errOld != nil || errNow != nil || len(nowWords) < len(oldWords) ||
			slices.ContainsFunc(wordsOf(line), func(word string) bool { return gained[word] != 0 })
	})
}

// wordsOf returns the names and versions in a text, spelt as the installers that normalise them do.
func wordsOf(text string) []string {
	text = strings.ReplaceAll(strings.ToLower(text), "_", "-")
	return regexp.MustCompile(`\w(?:[\w.-]*\w)?`).FindAllString(text, -1)
}
