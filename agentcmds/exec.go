package agentcmds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine"
	"example.com/verify/internal/exec/annotate"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/store"
	"example.com/verify/internal/workspace"
	"example.com/verify/result"
)

// An execution is the handling of one request.
type execution struct {
	*Catalog
	req     result.Request
	config  *dsl.Config
	journal *store.Run
	runner  *runner.Runner
	// tree takes a snapshot when first asked, and snapshot is nil until then.
	tree     workspace.Tree
	snapshot *snapshot.Snapshot
	record   store.Record
}

// Exec answers a request, and leaves a record of it. A refusal or a question is a
// result. An error means that the HCL or the state folder is unusable, and that
// nothing ran.
func (c *Catalog) Exec(ctx context.Context, req result.Request, opts Options) (*result.Command, error) {
	c.ws.Sandbox.Warm(ctx, dsl.Network{}, 1) // most requests run, and have no network
	defer c.ws.Sandbox.CloseIdleHelpers()
	e := &execution{Catalog: c, req: req}
	worktree := c.ws.LazySnapshot(ctx)
	e.tree = func() (_ *snapshot.Snapshot, err error) {
		e.snapshot, err = worktree()
		return e.snapshot, err
	}
	config, err := c.load(ctx, opts, e.tree)
	if err != nil {
		return nil, err
	}
	if err := e.begin(config); err != nil {
		return nil, err
	}
	defer e.journal.End()
	res, err := e.decideAndRun(ctx)
	if refused, ok := errors.AsType[*refusal](err); ok {
		return e.refuse(refused)
	}
	return res, err
}

// ExecJSON is [Catalog.Exec] for a request as a model wrote it. One that is malformed,
// or has an unknown field such as env or network, is refused and recorded like any other.
func (c *Catalog) ExecJSON(ctx context.Context, r io.Reader, opts Options) (*result.Command, error) {
	req, malformed := readRequest(r)
	if malformed == nil {
		return c.Exec(ctx, req, opts)
	}
	if err := ctx.Err(); err != nil { // the request was cut off, and is not at fault
		return nil, err
	}
	e := &execution{Catalog: c}
	if err := e.begin(&dsl.Config{}); err != nil {
		return nil, err
	}
	defer e.journal.End()
	return e.refuse(&refusal{result.CodeCommandRejected, malformed.Error()})
}

func (e *execution) begin(config *dsl.Config) (err error) {
	if e.journal, err = e.ws.Store.Begin(); err != nil {
		return err
	}
	e.config, e.record.SelectedBy = config, store.ByModel
	e.runner = runner.New(e.ws.RunnerOptions(config, store.ByModel, e.journal))
	return nil
}

func (e *execution) decideAndRun(ctx context.Context) (*result.Command, error) {
	inv, err := e.resolveRequest()
	if err != nil {
		return nil, err
	}
	r, err := evaluatePolicy(e.config.Policy, inv, e.tree)
	if err != nil {
		return nil, err
	}
	e.record.Argv, e.record.Dir = inv.command.Argv, inv.command.Dir
	e.record.Risk, e.record.Decision = r.risk, string(r.decision)
	switch r.decision {
	case dsl.Allow:
		return e.run(ctx, inv, r.risk)
	case dsl.Approve:
		return e.runIfGranted(ctx, inv, r)
	}
	if inv.profile.Name == "" {
		choices := lineChoices(e.config.Profiles)
		return nil, refuseCommand("%s is refused: %s; %s", quote(e.req.Line), r.whyDenied(), choices)
	}
	isDenied := func(p dsl.Profile) bool { return e.config.Policy.Risks[newInvocation(p).risk()] == dsl.Deny }
	others := slices.DeleteFunc(slices.Clone(e.config.Profiles), isDenied)
	return nil, refuseCommand("%s is refused: %s; %s", inv.profile.Name, r.whyDenied(), profileChoices(others))
}

func (e *execution) runIfGranted(ctx context.Context, inv invocation, r evaluation) (*result.Command, error) {
	stored, err := e.findOrRequestApproval(ctx, inv, e.question(inv, r))
	if err != nil {
		return nil, err
	}
	e.record.ApprovalID, e.record.Approver = stored.Approval.ID, stored.Approver
	switch stored.Answer {
	case dsl.Allow:
		return e.run(ctx, inv, r.risk)
	case dsl.Deny:
		reason := cmp.Or(stored.Reason, "they gave no reason")
		return nil, refuseCommand("a person denied this request: %s; do not send it again", reason)
	}
	const wait = "a person must agree first, with: verify approve %s; wait, and then send the same request again"
	message := fmt.Sprintf(wait, stored.Approval.ID)
	res, err := e.finishWithoutRunning(store.AwaitingApproval, result.CodeApprovalRequired, message)
	if err == nil {
		res.Approval = &stored.Approval
	}
	return res, err
}

func (e *execution) run(ctx context.Context, inv invocation, risk result.Risk) (*result.Command, error) {
	job := runner.Job{Command: inv.command, Record: e.record, Answers: inv.profile.Answers, Snapshot: e.snapshot}
	if inv.profile.Catalog == "gradle" {
		e.lendGradleHome(&job.Command)
	}
	var done func()
	var err error
	if risk == result.RiskRead {
		job.Mode, done, err = runner.Read, func() {}, e.restrictGit(ctx, &job.Command)
	} else {
		done, err = e.prepareToWrite(ctx, &job, inv.profile.Name, risk)
	}
	if err != nil && ctx.Err() != nil {
		return e.finishWithoutRunning(store.Cancelled, result.CodeCancelled,
			"it was cancelled while it waited for another run to end")
	}
	if err != nil {
		return nil, err
	}
	defer done()
	res := e.runner.Run(ctx, job)
	e.journal.Later(e.ws.Sandbox.CloseIdleHelpers)
	annotate.Fingerprint(res.Problems)
	return &result.Command{
		SchemaVersion: result.SchemaVersion, Profile: inv.profile.Name, Outcome: res.Outcome, Problems: res.Problems,
	}, nil
}

// prepareToWrite waits for the project's turn, and gives the job a build tree unless it must run in the project.
func (e *execution) prepareToWrite(
	ctx context.Context, job *runner.Job, name string, risk result.Risk,
) (done func(), err error) {
	release, err := e.ws.Lock(ctx, nil)
	if err != nil {
		return nil, err
	}
	job.Snapshot = nil // the worktree may have changed during the wait
	if risk == result.RiskFormat && len(job.Writes) > 0 {
		job.Mode = runner.Fix
	}
	if !job.Staging && job.Mode != runner.Fix {
		return release, nil
	}
	session := engine.NewSession(ctx, e.runner, engine.SessionOptions{Store: e.ws.Store, Pool: e.ws.Pool})
	done = func() {
		_ = session.Close() // what is not stored is found out again
		release()
	}
	if err := engine.PrepareProfile(ctx, session, job, name); err != nil {
		done()
		return nil, err
	}
	return done, nil
}

func (e *execution) refuse(r *refusal) (*result.Command, error) {
	e.record.Decision = string(dsl.Deny)
	return e.finishWithoutRunning(store.Rejected, r.code, r.message)
}

// finishWithoutRunning records and answers a request for which no process starts.
func (e *execution) finishWithoutRunning(state store.State, code result.Code, message string) (*result.Command, error) {
	rec, redact := &e.record, e.runner.Redact
	rec.Code, rec.Argv = code, e.redactAll(rec.Argv)
	rec.Profile, rec.Dir, rec.Reason = redact(rec.Profile), redact(rec.Dir), redact(rec.Reason)
	if err := e.journal.Log(rec, state); err != nil {
		return nil, err
	}
	message = redact(message)
	return &result.Command{
		SchemaVersion: result.SchemaVersion, Profile: rec.Profile,
		Outcome: result.Outcome{Code: code, Message: message, Summary: message, Notice: result.Notice},
	}, nil
}

func (e *execution) redactAll(texts []string) []string {
	redacted := make([]string, len(texts))
	for i, text := range texts {
		redacted[i] = e.runner.Redact(text)
	}
	return redacted
}
