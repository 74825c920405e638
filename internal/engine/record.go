package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/result"
)

// maxReruns bounds how often a step runs again because of what other stages did to its tree.
const maxReruns = 2

// record gives a step the outcome of a run that has just ended, and the entry that says what it depends on.
func (r *round) record(ctx context.Context, st *Step, began int, outcome cache.Outcome, res runner.Result) {
	held, q := st.entry, r.query(st)
	outcome.Report.Changes = mergeChanges(st.keptChanges, outcome.Report.Changes)
	st.setOutcome(outcome)
	st.last, st.keptChanges, st.rerunReason, st.entry = res, outcome.Report.Changes, "", nil
	st.final = res.Conflicted || st.MutatedProject() || res.Code.Unverified()

	changesProject := len(res.Exported) > 0 || r.inProject(st.Stage) && r.Graph.IsNeeded(st.Name)
	if changesProject {
		st.exports++
		// Its own writes do not make it stale.
		if now, err := r.runner.Worktree.Snapshot(ctx); err == nil {
			q.State = r.stateOf(ctx, now.Replace(r.Worktree, func(name string) bool { return !st.exported(name) }))
		}
	}
	if res.Code != result.CodeCancelled && !st.final {
		run := cache.Run{Outcome: outcome, Usage: res.Usage, DeclaredOnly: r.onlyFillsCaches(st), Reused: st.reused}
		st.entry = r.cache.NewEntry(ctx, q, run)
		if res.InTree != nil {
			st.entry.HasFiles, st.entry.HasExports = res.InTree.HasFiles(), res.InTree.HasExports()
		}
		if !r.detached() {
			r.cache.Remember(q, st.entry)
		}
	}
	// The results that were built on a rebuilt step's still hold.
	rebuilt := r.rebuilds[st.Name] != "" && held != nil && st.entry != nil && held.Report.OK == res.OK
	if rebuilt {
		st.entry.Key = held.Key
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	r.events++
	st.began, st.ended, r.ran = began, r.events, append(r.ran, st)
	if !rebuilt {
		st.renewed = st.ended
	}
	if outcome.Report.Partial {
		r.failedEarly = st.Name
	}
	if changesProject {
		r.exporters = append(r.exporters, st)
	}
	if res.Code == result.CodeCancelled {
		st.began, st.ended = 0, 0
	}
}

// onlyFillsCaches reports whether a step that has run is a fetch, which gives no verdict on the sources.
func (r *round) onlyFillsCaches(st *Step) bool {
	isFetch := st.Network.IsUsed() && len(st.Caches) > 0 && r.Graph.IsNeeded(st.Name) && st.last.Tests == nil
	return st.CachesOnly || isFetch && st.last.InTree != nil && !st.last.InTree.HasFiles() && len(st.last.Exported) == 0
}

// storeResults stores the results of the round. A step that other stages may have affected runs again instead.
func (r *round) storeResults() {
	for _, st := range r.ran {
		if st.entry == nil || st.last.InTree == nil {
			continue
		}
		readsOthers := r.checkNeeds(st)
		r.checkTree(st)
		r.tree.SetKey(st.Name, st.entry.Key)
		if !readsOthers && st.rerunReason == "" {
			for _, part := range st.parts {
				r.cache.Store(part.Entry, part.sample)
			}
		}
		sample := r.query(st).Sample
		switch {
		case st.rerunReason != "":
			r.tree.Invalidate(st.Name)
		case !readsOthers && st.isRepeatable():
			r.cache.Store(st.entry, sample)
		default:
			r.cache.Forget(st.entry, sample)
		}
	}
	r.cache.Flush()
}

// checkTree has a step run again if the state of the tree may have decided its result.
func (r *round) checkTree(st *Step) {
	if r.sawWrongCommit(st) {
		r.requestRerun(st, "it may use git, which showed your uncommitted work as a commit to the stages beside it")
	}
	// A build that fails may stop before it comes to a file, and an installer reads much that it does not need.
	if isBuilt := st.Report.OK || st.last.Tests != nil; isBuilt && !st.Report.Partial && !st.Network.IsUsed() {
		if name := r.tree.UnreadEdit(st.Name); name != "" {
			r.requestRerun(st, fmt.Sprintf("its outputs were built from another version of %q", name))
		}
	}
	for _, command := range st.commands() {
		switch {
		case command.MayHaveRaced():
			r.requestRerun(st, "a stage that ran beside it changed the project's files")
		case (!st.Report.OK || r.Graph.IsNeeded(st.Name)) && command.WroteWithAnother() != "":
			r.requestRerun(st, fmt.Sprintf("a stage that ran beside it wrote %q too", command.WroteWithAnother()))
		case st.Report.OK:
		case command.MayHaveSeenScratch():
			r.requestRerun(st, "it may have failed on a temporary file of a stage that ran beside it")
		case command.MayHaveSeenStaleTimes():
			r.requestRerun(st, "git may have shown it a file as changed that another stage had rewritten")
		case command.MissedFile() != "":
			const format = "it expected %q from its last run, which is no output"
			r.requestRerun(st, fmt.Sprintf(format, command.MissedFile()))
		}
	}
}

func (r *round) requestRerun(st *Step, why string) {
	if st.rerunReason == "" && st.reruns < maxReruns {
		st.rerunReason = why
		st.reruns++
		r.Observer.Note(st.Name + " runs again, alone: " + why)
	}
}

// checkNeeds reports whether a step read the files of a stage that it does not need, and warns of that. Unless
// a run of one stage at a time in a fresh checkout would have found those very files, the step runs again.
func (r *round) checkNeeds(st *Step) bool {
	owners := map[string]string{}
	for _, command := range st.commands() {
		maps.Copy(owners, command.ReadWithoutNeeds())
	}
	// A step that fails once those files are gone keeps the warning that says why.
	if len(owners) > 0 || st.Report.OK {
		st.warnings = nil
	}
	for _, name := range slices.Sorted(maps.Keys(owners)) {
		format := "it read %q, which the stage %s leaves; add that stage to its needs"
		if st.BuiltIn { // Its needs follow the project's CI.
			format = "it read %q, which the stage %s leaves, though your CI does not run that before it"
		}
		st.warnings = append(st.warnings, result.Problem{
			Kind: result.KindNeedsMissing, Category: result.CategoryCommand, Severity: result.SeverityWarning,
			Stage: st.Name, Location: st.Declared,
			Message: fmt.Sprintf(format, owners[name], name),
		})
		owner := r.byName[name]
		comesFirst := owner != nil && owner.position < st.position && owner.entry != nil
		ranNow := comesFirst && slices.Contains(r.ran, owner)
		isUnknownToCI := owner != nil && (r.neverPrecedesInCI(owner.Stage, st.Stage) || st.isApartInCI(owner))
		if !isUnknownToCI && (r.current[name] && comesFirst || ranNow && owner.ended < st.began) {
			continue
		}
		if !ranNow || isUnknownToCI {
			r.tree.Invalidate(name)
		}
		r.requestRerun(st, "it read what "+name+" leaves, and does not need that stage")
	}
	if !st.BuiltIn || !st.Report.OK { // A person did not choose a preset's needs.
		st.Problems = append(st.Problems, st.warnings...)
	}
	return len(owners) > 0
}

// commands returns those of a step's last run in the build tree.
func (st *Step) commands() []*buildtree.Command {
	commands := []*buildtree.Command{st.last.InTree}
	for _, res := range st.earlier {
		if res.InTree != nil {
			commands = append(commands, res.InTree)
		}
	}
	return commands
}

// isRepeatable reports whether a step's outcome follows from its entry. A failure with network may be the
// network's, and one that changed a file that it had read was not run on what is there now.
func (st *Step) isRepeatable() bool {
	res := st.last
	wasRead := func(name string) bool { return res.Usage.Project[name].Reads() }
	if len(res.Exported) > 0 && (st.Fixes || res.Usage.Project == nil || slices.ContainsFunc(res.Exported, wasRead)) {
		return false
	}
	failedByItself := res.Code == result.CodeExitNonzero || res.Code == result.CodeProblemsReported
	return res.OK || failedByItself && !st.Report.Partial && res.ExitCode != nil && !res.Mutated && !st.Network.IsUsed()
}
