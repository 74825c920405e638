package main

import (
	"context"
	"errors"
	"fmt"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/capture"
	"example.com/verify/internal/show"
	"example.com/verify/project"
	"example.com/verify/reports"
	"example.com/verify/result"
)

// A status is the process's exit code. As an error, it means that the reason has been printed already.
type status int

const (
	statusPassed     status = 0
	statusFailed     status = 1
	statusUsage      status = 2
	statusUnverified status = 3
	statusRefused    status = 4
	statusCancelled  status = 130
)

func (s status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func statusOfVerdict(verdict result.Verdict) status {
	switch verdict {
	case result.VerdictPassed:
		return statusPassed
	case result.VerdictFailed:
		return statusFailed
	case result.VerdictReview:
		return statusRefused
	case result.VerdictCancelled:
		return statusCancelled
	}
	return statusUnverified
}

// exitStatus prints a command's error, and returns its exit code.
func (c *cli) exitStatus(ctx context.Context, err error) status {
	var given status
	var mistakes *dsl.Error
	switch {
	case err == nil:
		return statusPassed
	case errors.As(err, &given):
		return given
	case errors.As(err, &mistakes):
		_ = reports.WriteProblems(c.stderr, reports.Text, mistakes.Problems, c.style(c.stderr))
		return statusUsage
	case ctx.Err() != nil:
		c.say("cancelled")
		return statusCancelled
	}
	c.say("%v", err)
	if errors.Is(err, project.ErrUsage) {
		return statusUsage
	}
	return statusUnverified
}

// say tells the user something on stderr.
func (c *cli) say(format string, args ...any) {
	fmt.Fprintln(c.stderr, "verify:", sanitize(fmt.Sprintf(format, args...)))
}

// sanitize makes a text that may quote git or a file name safe to show.
func sanitize(text string) string {
	return show.Block(capture.NewRedactor(nil).Text(text))
}
