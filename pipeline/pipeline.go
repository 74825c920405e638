// Package pipeline verifies a project: it plans the stages, runs them in parallel
// within the budget, compares the tree with its base, and gives the verdict.
// Start at [Open] and [Pipeline.Run].
//
// Running stages is left to the engine, and the rendering of a result to
// package reports. What a model may run is package agentcmds' business.
package pipeline

import (
	"context"
	"encoding/json"
	"runtime"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine"
	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/store"
	"example.com/verify/internal/workspace"
	"example.com/verify/project"
	"example.com/verify/result"
)

// A Pipeline verifies one project. It reads the configuration anew for each run,
// and is safe for concurrent use: runs take turns.
type Pipeline struct {
	ws *workspace.Workspace
}

// Open finds the project. An error is [project.ErrUsage] if the settings are at fault.
func Open(ctx context.Context, settings project.Settings) (*Pipeline, error) {
	ws, err := workspace.Open(ctx, settings)
	if err != nil {
		return nil, err
	}
	return &Pipeline{ws: ws}, nil
}

// Options say what to verify. The zero value runs every stage.
type Options struct {
	// Stages names stages or instances to run, with all that they need.
	Stages []string
	// Shard selects one of the groups that [Pipeline.Shards] gives.
	Shard Shard
	// FailFast ends the run at the first failure. It implies FailFirst.
	FailFast bool
	// FailFirst runs first the tests that failed last time and those nearest to the edit. If they
	// fail, the rest does not run. A pass takes every test all the same.
	FailFirst bool
	// Fix keeps the edits of formatters.
	Fix bool
	// NoCache runs every stage, whatever is known of it.
	NoCache bool

	// Base is a revision, [AutoBase], or the result of [Pipeline.Freeze]. The HCL comes
	// from there, and so do the tests that must still run.
	Base string
	// OnlyNew passes a tree that has no error but those of the base.
	OnlyNew bool
	// Affected skips the stages whose inputs and needs are as at the base.
	Affected bool
	// Allow accepts integrity problems of these kinds. It is for a person to give.
	Allow []result.Kind
	// Accepted accepts single problems by their fingerprints, which cover their content. It is for a person to give.
	Accepted []string
	// Since is when the work began. If it is set, later edits to installed dependencies are reported.
	Since time.Time

	// Loop names the repair loop whose attempts are being counted, if any.
	Loop string
	// Observer may be nil.
	Observer Observer
}

// An Observer is told of a run's progress, from several goroutines.
type Observer interface {
	// Note reports a wait, such as for another run.
	Note(message string)
	Started(stage string)
	Finished(stage result.Stage)
}

// Run verifies the project. A failed check is a verdict and not an error, and so
// is a cancelled run. An error means that no stage ran; it is [project.ErrUsage]
// if the options or the HCL are at fault.
func (p *Pipeline) Run(ctx context.Context, opts Options) (*result.Run, error) {
	if opts.Observer == nil {
		opts.Observer = engine.Silent{}
	}
	release, err := p.ws.Lock(ctx, func() { opts.Observer.Note("waiting for another verify in this project") })
	if err != nil {
		return nil, err
	}
	defer release()
	watch := newStopwatch(opts.Observer, p.ws.Now)
	opts.Observer = watch

	ctx, endWorkers := KeepWorkers(ctx) // Stages may share a worker. It ends before the lock is released.
	defer endWorkers()
	defer p.ws.Sandbox.CloseIdleHelpers()
	if opts.NoCache { // then commands are sure to run
		p.ws.Sandbox.Warm(ctx, dsl.Network{}, min(2, runtime.NumCPU()))
	}
	v, err := p.prepare(ctx, opts)
	if err != nil {
		return nil, err
	}
	journal, err := p.ws.Store.Begin()
	if err != nil {
		return nil, err
	}
	defer journal.End()
	journal.Later(p.ws.FreeAbandoned)

	run := v.verify(ctx, journal)
	run.DurationMs = p.ws.Now().Sub(watch.began).Milliseconds()
	watch.annotate(run, v.graph)
	run.Progress = v.progress(run)
	if err := saveReport(journal, run); err != nil {
		run.Notes = append(run.Notes, "the report was not stored: "+err.Error())
	}
	return run, nil
}

const reportArtifact = "report.json"

// KeepWorkers lets the runs under the returned context leave workers for each other, such as Gradle's
// daemon. They are dead when end returns. Without it, each run ends its own.
func KeepWorkers(ctx context.Context) (keeping context.Context, end func()) {
	return sandbox.KeepWorkers(ctx)
}

func saveReport(journal *store.Run, run *result.Run) error {
	file, _, err := journal.Create(reportArtifact)
	if err != nil {
		return err
	}
	defer file.Close()
	return json.NewEncoder(file).Encode(run)
}

// Freeze stores the worktree as it stands, uncommitted edits included, and
// returns a value for [Options.Base].
func (p *Pipeline) Freeze(ctx context.Context) (string, error) {
	tree, err := p.ws.Worktree.Snapshot(ctx)
	if err != nil {
		return "", err
	}
	id, err := p.ws.Worktree.Frozen.Freeze(ctx, tree)
	return workspace.FrozenPrefix + id, err
}

// FreezeAt is Freeze for the files of a commit. Unlike a revision, which stands
// for its merge base with HEAD, the result holds when history is rewritten.
func (p *Pipeline) FreezeAt(ctx context.Context, commit string) (string, error) {
	tree, err := p.ws.Worktree.At(ctx, commit)
	if err != nil {
		return "", err
	}
	id, err := p.ws.Worktree.Frozen.Freeze(ctx, tree)
	return workspace.FrozenPrefix + id, err
}
