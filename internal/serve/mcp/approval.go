package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/verify/agentcmds"
	"example.com/verify/internal/show"
	"example.com/verify/reports"
	"example.com/verify/result"
)

const (
	// maxQuestions bounds the questions that wait for an answer. The oldest is forgotten.
	maxQuestions = 64
	questionName = "approval"
	// approvalForm has a field, since a client may accept an empty form without asking the person.
	approvalForm = `{"type": "object", ` +
		`"properties": {"approve": {"type": "boolean", "title": "Run it once", "default": false}}}`
)

// questions are the approvals that the person has been asked for. An answer
// counts only with the token of its question, and only once.
type questions struct {
	mu   sync.Mutex
	open []question
}

type question struct{ token, approvalID string }

// canElicit reports whether the client can show the person a form.
func canElicit(call *sdk.CallToolRequest) bool {
	offers := call.ClientCapabilities()
	if offers == nil || offers.Elicitation == nil {
		return false
	}
	return offers.Elicitation.Form != nil || offers.Elicitation.URL == nil
}

// ask returns the result that has the client ask, and then repeat its call with
// the answer. For an older client the SDK does the asking, and the repeating.
func (qs *questions) ask(approval *result.Approval) *sdk.CallToolResult {
	q := question{token: rand.Text(), approvalID: approval.ID}
	qs.mu.Lock()
	defer qs.mu.Unlock()
	qs.open = append(qs.open[max(0, len(qs.open)-maxQuestions+1):], q)
	form := &sdk.ElicitParams{
		Mode: "form", Message: reports.Question(approval), RequestedSchema: json.RawMessage(approvalForm),
	}
	return &sdk.CallToolResult{RequestState: q.token, InputRequests: sdk.InputRequestMap{questionName: form}}
}

func (qs *questions) take(token string) (approvalID string, ok bool) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	i := slices.IndexFunc(qs.open, func(q question) bool { return q.token == token })
	if i < 0 {
		return "", false
	}
	approvalID = qs.open[i].approvalID
	qs.open = slices.Delete(qs.open, i, i+1)
	return approvalID, true
}

// takeAnswer records the person's answer, if the call brings one. A form that
// was dismissed leaves the request to `verify approve`.
func (s *server) takeAnswer(ctx context.Context, call *sdk.CallToolRequest) (asked bool, err error) {
	id, asked := s.questions.take(call.Params.RequestState)
	answer, _ := call.Params.InputResponses[questionName].(*sdk.ElicitResult)
	if !asked || answer == nil {
		return asked, nil
	}
	approver := "the person, through an MCP client"
	if client := call.ClientInfo(); client != nil {
		approver = "the person, through " + show.Clip(client.Name, 100)
	}
	switch {
	case answer.Action == "accept" && answer.Content["approve"] == true:
		return true, s.worktrees.last().catalog.Approve(ctx, id, agentcmds.Grant{Approver: approver})
	case answer.Action == "accept" || answer.Action == "decline":
		return true, s.worktrees.last().catalog.Deny(ctx, id, approver, "the person declined")
	}
	return true, nil
}
