//go:build unix

package mcp_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/verify/result"
)

func TestARepair(t *testing.T) {
	onBothRevisions(t, func(p place, terms terms) {
		var progress atomic.Int32
		terms.client.ProgressNotificationHandler = func(context.Context, *sdk.ProgressNotificationClientRequest) {
			progress.Add(1)
		}
		p.write("errors.txt", "cart.c:7: no such price\n")
		s := p.connect(terms)

		tools, err := s.ListTools(p.Context(), nil)
		p.must(err)
		var listed string
		for _, tool := range tools.Tools {
			listed += tool.Name + " "
			if tool.Name == "run_command" && !strings.Contains(tool.Description, "show: Print the errors") {
				p.Errorf("the profiles are not in %q", tool.Description)
			}
		}
		if listed != "read_artifact report_blocked run_command verify wait " {
			p.Errorf("the tools are %s", listed)
		}
		if a := s.call("verify", `{"stages": ["none"]}`); !a.isError {
			p.Errorf("verify took an argument: %+v", a)
		}

		// An error that the base has too is still a failure.
		failed := s.call("verify", `{}`)
		s.says(failed, "failed", "no such price", "untrusted", "The base has every one")
		uri := s.run(failed).Stages[0].ArtifactURIs[0]
		s.says(s.call("read_artifact", fmt.Sprintf(`{"uri": %q, "search": "price"}`, uri)), "cart.c:7", "untrusted")
		s.says(s.call("run_command", `{"line": "cat errors.txt"}`), "no such price", "untrusted")
		s.says(s.call("run_command", `{"profile": "rm"}`), "COMMAND_REJECTED")
		if a := s.call("read_artifact", `{"uri": "artifact://../state/loop.json"}`); !a.isError {
			p.Errorf("it read outside the artifacts: %+v", a)
		}

		// The stages and the profiles are the base's.
		p.write("verify.hcl", strings.NewReplacer("! grep . errors.txt", "true", `"approve"`, `"allow"`).Replace(shop))
		s.says(s.call("verify", `{}`), "failed", "no such price", "verify accept")
		s.says(s.call("run_command", `{"profile": "deploy"}`), "APPROVAL_REQUIRED", "verify approve")

		p.write("verify.hcl", shop)
		p.write("errors.txt", "")
		if run := s.run(s.call("verify", `{}`)); !run.OK || run.Progress.Attempt != 3 {
			p.Errorf("want a pass at the third attempt, got %+v, %+v", run, run.Progress)
		}
		p.await("progress", func() bool { return progress.Load() > 0 })
	})
}

func TestRepliesAreBounded(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	var flood strings.Builder
	for i := range 500 {
		fmt.Fprintf(&flood, "cart.c:%d: fault %d %s\n", i+1, i, strings.Repeat(`é"<`, 300))
	}
	p.write("verify.hcl", shop+`stage "idle" {
  for_each = [for i in range(40) : "module-${i}"]
  command  = ["true"]
}`)
	s := p.connect(terms{})
	p.write("errors.txt", flood.String())

	a := s.call("verify", `{}`)
	s.says(a, "Left out", "read_artifact", "fault 0")
	if run := s.run(a); run.OK || run.Stages[0].Name != "check" {
		t.Errorf("the failed stage is gone: %s", a.json)
	}
	command := s.command(s.call("run_command", `{"profile": "show"}`))
	if !command.OutputTruncated || !strings.Contains(command.StdoutPreview, "fault 0") {
		t.Errorf("got %+v", command)
	}
}

func TestElicitation(t *testing.T) {
	onBothRevisions(t, func(p place, terms terms) {
		answers := make(chan *sdk.ElicitResult, 1)
		terms.client.ElicitationHandler = func(
			_ context.Context, request *sdk.ElicitRequest,
		) (*sdk.ElicitResult, error) {
			if !strings.Contains(request.Params.Message, "echo deployed") {
				p.Errorf("the person is not shown the command: %q", request.Params.Message)
			}
			select {
			case given := <-answers:
				return given, nil
			default:
				return &sdk.ElicitResult{Action: "cancel"}, nil
			}
		}
		s := p.connect(terms)
		for _, c := range []struct {
			given sdk.ElicitResult
			want  result.Code
		}{
			{sdk.ElicitResult{Action: "cancel"}, result.CodeApprovalRequired},
			{sdk.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}, ""},
			{sdk.ElicitResult{Action: "cancel"}, result.CodeApprovalRequired},
			{sdk.ElicitResult{Action: "accept", Content: map[string]any{}}, result.CodeCommandRejected},
		} {
			answers <- &c.given
			got := s.command(s.call("run_command", `{"profile": "deploy"}`))
			if got.Code != c.want || got.OK != (c.want == "") || len(answers) > 0 {
				p.Fatalf("after %+v, got %+v", c.given, got)
			}
		}
	})
}

func TestAnAnswerNeedsItsQuestion(t *testing.T) {
	t.Parallel()
	s := newPlace(t).connect(terms{revision: newest})
	id := s.command(s.call("run_command", `{"profile": "deploy"}`)).Approval.ID
	res, err := s.CallTool(t.Context(), &sdk.CallToolParams{
		Name: "run_command", Arguments: result.Request{Profile: "deploy"},
		RequestState: id, InputResponses: sdk.InputResponseMap{"approval": &sdk.ElicitResult{Action: "accept"}},
	})
	s.must(err)
	if text := res.Content[0].(*sdk.TextContent).Text; !strings.HasPrefix(text, "APPROVAL_REQUIRED") {
		t.Error(text)
	}
}
