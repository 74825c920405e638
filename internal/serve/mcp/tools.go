package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/verify/agentcmds"
	"example.com/verify/internal/exec/capture"
	"example.com/verify/internal/show"
	"example.com/verify/internal/store"
	"example.com/verify/project"
	"example.com/verify/result"
	"example.com/verify/schemas"
)

const (
	// maxDescription is where Claude Code cuts a tool's description.
	maxDescription = 2048
	maxReason      = 1000
)

// addTools declares no output schema: a call may answer with a report or with
// an id to wait for, and a schema for both would cost the model more than most replies.
func (s *server) addTools(ctx context.Context, protocol *sdk.Server) {
	// Codex asks the person about each call of a tool that does not say this much.
	harmless := &sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)}
	readOnly := &sdk.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}

	sdk.AddTool(protocol, &sdk.Tool{
		Name: "verify", Annotations: harmless,
		Description: "Run all of the project's checks, and say what is wrong and where. " +
			"Call it after your edits and before you finish. " +
			"The work is done only when it passes. What has not changed is cached.",
	}, s.verify)
	sdk.AddTool(protocol, &sdk.Tool{
		Name: "run_command", Annotations: harmless, InputSchema: json.RawMessage(schemas.Request()),
		Description: s.describeRunCommand(ctx),
	}, s.runCommand)
	sdk.AddTool(protocol, &sdk.Tool{
		Name: "read_artifact", Annotations: readOnly,
		Description: "Read part of a full log, by a range of lines or a search. " +
			"Use it when a result left out what you need.",
	}, s.readArtifact)
	sdk.AddTool(protocol, &sdk.Tool{
		Name: "wait", Annotations: harmless,
		Description: "Wait for the result of work that went to the background, or cancel it.",
	}, s.wait)
	sdk.AddTool(protocol, &sdk.Tool{
		Name: "report_blocked", Annotations: harmless,
		Description: "Give up honestly, when you cannot make verify pass without weakening a check. " +
			"The person gets your reason, and the work ends as not verified.",
	}, s.reportBlocked)
}

type verifyRequest struct {
	Folder string `json:"folder,omitempty" jsonschema:"Your working folder, if it is in another git worktree."`
}

func (s *server) verify(
	ctx context.Context, call *sdk.CallToolRequest, request verifyRequest,
) (*sdk.CallToolResult, any, error) {
	tree, err := s.worktrees.choose(ctx, request.Folder)
	if err != nil {
		return reply{}.result(fmt.Errorf("nothing was verified: %w", err))
	}
	r, err := s.jobs.do(ctx, call, func(ctx context.Context, progress progressFeed) (replyFunc, error) {
		run, err := tree.loop.Verify(ctx, progress)
		if errors.Is(err, project.ErrUsage) {
			return nil, fmt.Errorf("nothing was verified: %w\n"+
				"The configuration is the base's. Once it is mended, ask the person to run `verify accept`", err)
		} else if err != nil {
			return nil, fmt.Errorf("nothing was verified: %w", err)
		}
		fresh, judged := replyOfRun(run, tree.locationNote()...), run.Git.After.Digest
		const outdated = "Files have changed since this verification, so it says nothing of them. Call verify again."
		stale := replyOfRun(run, outdated)
		return func(ctx context.Context) reply {
			if now, err := tree.loop.Digest(ctx); err == nil && now != judged {
				return stale
			}
			return fresh
		}, nil
	})
	return r.result(err)
}

func (s *server) runCommand(
	ctx context.Context, call *sdk.CallToolRequest, request result.Request,
) (*sdk.CallToolResult, any, error) {
	asked, err := s.takeAnswer(ctx, call)
	if err != nil {
		return nil, nil, err
	}
	tree, err := s.worktrees.chosen()
	if err != nil {
		return reply{}.result(fmt.Errorf("nothing was run: %w", err))
	}
	r, err := s.jobs.do(ctx, call, func(ctx context.Context, _ progressFeed) (replyFunc, error) {
		base, err := tree.loop.Base(ctx)
		if err != nil {
			return nil, err
		}
		command, err := tree.catalog.Exec(ctx, request, agentcmds.Options{Base: base})
		if err != nil {
			return nil, err
		}
		return replyOfCommand(command).deliver, nil
	})
	if r.approval != nil && !asked && canElicit(call) {
		return s.questions.ask(r.approval), nil, nil
	}
	return r.result(err)
}

func (s *server) describeRunCommand(ctx context.Context) string {
	const head = "Run one allowed command in a sandbox, to explore or to try one test. It does not replace verify. " +
		"Give a profile with extraArgs, or a line; no shell reads either."
	tree := s.worktrees.last()
	base, err := tree.loop.Base(ctx)
	var profiles []agentcmds.Profile
	if err == nil {
		profiles, err = tree.catalog.Profiles(ctx, agentcmds.Options{Base: base})
	}
	switch {
	case err != nil:
		return head + " The profiles could not be read; a call says why."
	case len(profiles) == 0:
		return head + " This project has no profiles."
	}
	var text string
	for _, describe := range []func(agentcmds.Profile) string{
		func(p agentcmds.Profile) string { return "\n" + p.Name + ": " + p.Description + " | " + p.Usage },
		func(p agentcmds.Profile) string { return "\n" + p.Name + ": " + p.Description },
		func(p agentcmds.Profile) string { return " " + p.Name },
	} {
		text = head + " A refusal lists the arguments that a profile takes. Profiles:"
		for _, p := range profiles {
			text += describe(p)
		}
		if len(text) <= maxDescription {
			break
		}
	}
	return show.Clip(text, maxDescription)
}

type artifactQuery struct {
	URI     string `json:"uri" jsonschema:"One of a result's artifact:// URIs."`
	From    int    `json:"from,omitempty" jsonschema:"The first line, from 1. -20 is the twentieth from the end."`
	To      int    `json:"to,omitempty" jsonschema:"The last line."`
	Search  string `json:"search,omitempty" jsonschema:"Show only the lines that match this regular expression."`
	Context int    `json:"context,omitempty" jsonschema:"Lines to show around each match."`
}

func (s *server) readArtifact(
	_ context.Context, _ *sdk.CallToolRequest, q artifactQuery,
) (*sdk.CallToolResult, any, error) {
	records := s.worktrees.last().loop.Workspace().Store
	// JSON's escapes may make a text several times as long.
	for size := maxStructured * 3 / 4; ; size /= 2 {
		query := store.Query{From: q.From, To: q.To, Search: q.Search, Context: q.Context, MaxBytes: size}
		found, err := records.Excerpt(q.URI, query)
		if r := replyOfExcerpt(q.URI, found); err != nil || len(r.structured) <= maxStructured || size < minText {
			return r.result(err)
		}
	}
}

type waitRequest struct {
	ID     string `json:"id" jsonschema:"The id that the call returned."`
	Cancel bool   `json:"cancel,omitempty" jsonschema:"End the work instead."`
}

func (s *server) wait(
	ctx context.Context, call *sdk.CallToolRequest, request waitRequest,
) (*sdk.CallToolResult, any, error) {
	r, err := s.jobs.rejoin(ctx, call, request.ID, request.Cancel)
	return r.result(err)
}

type blockedReport struct {
	Reason string `json:"reason" jsonschema:"What stands in the way, and what the person could do about it."`
}

func (s *server) reportBlocked(
	ctx context.Context, _ *sdk.CallToolRequest, report blockedReport,
) (*sdk.CallToolResult, any, error) {
	reason := show.Clip(strings.TrimSpace(capture.NewRedactor(nil).Text(report.Reason)), maxReason)
	if reason == "" {
		return nil, nil, errors.New("the reason is empty; say what stands in the way")
	}
	const message = "Recorded. The work is NOT verified. Stop now, and tell the person so, and why."
	recorded := status{Status: "blocked", Message: message}
	return replyOfStatus(recorded).result(s.worktrees.last().loop.GiveUp(ctx, reason))
}
