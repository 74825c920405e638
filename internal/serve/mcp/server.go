// Package mcp offers verification and the command catalog to a model, over
// the Model Context Protocol. Start at [Serve]; tools.go has the tools.
//
// Package loop keeps the base and counts the attempts, and package agentcmds decides what may run.
// This package shapes and bounds the replies, runs long calls in the background, and asks the
// person for approvals.
package mcp

import (
	"context"
	"errors"
	"io"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/verify/internal/serve/loop"
	"example.com/verify/internal/version"
	"example.com/verify/pipeline"
	"example.com/verify/project"
)

const instructions = "Call verify after you change the project, and before you say that the work is done. " +
	"Never weaken a check to pass it. If you cannot make it pass, call report_blocked."

// Options are the person's choices. None of them is offered to the model.
type Options struct {
	// Base is a revision to hold the work to, in place of the worktree as it stands.
	Base string
	// DetachAfter is how long a call waits for its work before it returns an id.
	DetachAfter time.Duration
}

type server struct {
	worktrees *worktrees
	jobs      *jobs
	questions questions
}

// Serve answers one client until it goes away or ctx ends. By then it has ended
// every process that it started.
func Serve(ctx context.Context, settings project.Settings, opts Options, in io.ReadCloser, out io.WriteCloser) error {
	ctx, endWorkers := pipeline.KeepWorkers(ctx)
	defer endWorkers()
	l, err := loop.Open(ctx, settings, opts.Base)
	if err != nil {
		return err
	}
	trees, err := openWorktrees(ctx, l)
	if err != nil {
		return err
	}
	if err := l.Join(ctx); err != nil {
		return err
	}
	// The SDK cancels the calls under way when its input ends, but not at a signal.
	lifetime, end := context.WithCancel(ctx)
	s := &server{worktrees: trees, jobs: newJobs(lifetime, opts.DetachAfter)}
	capabilities := &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}
	protocol := sdk.NewServer(&sdk.Implementation{Name: "verify", Version: version.String()},
		&sdk.ServerOptions{Instructions: instructions, Capabilities: capabilities})
	s.addTools(ctx, protocol)

	err = protocol.Run(ctx, &sdk.IOTransport{Reader: in, Writer: out})
	end()
	s.jobs.running.Wait()
	return errors.Join(err, l.Leave(context.WithoutCancel(ctx)))
}
