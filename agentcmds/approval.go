package agentcmds

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/show"
	"example.com/verify/internal/store"
	"example.com/verify/internal/usage"
	"example.com/verify/result"
)

const (
	// pendingTTL is how long a request waits, and answerTTL how long a single grant or a denial lasts.
	pendingTTL = 24 * time.Hour
	answerTTL  = time.Hour
	maxPending = 200
)

// A Grant is a person's yes to a request.
type Grant struct {
	Approver string
	// For allows repeats for that long. Zero allows one use, within an hour.
	For time.Duration
}

// An approvalRecord is a question for a person, and its answer. It is stored under the key of its invocation.
type approvalRecord struct {
	Approval result.Approval `json:"approval"`
	// Answer is empty while it waits.
	Answer   dsl.Decision `json:"answer,omitempty"`
	Approver string       `json:"approver,omitempty"`
	Reason   string       `json:"reason,omitempty"`
	Repeats  bool         `json:"repeats,omitempty"`
	Expires  time.Time    `json:"expires"`
}

// key identifies all that a person agrees to: the command, and the profile's
// definition wherever in the HCL it stands.
func (inv invocation) key() (string, error) {
	p := inv.profile
	p.Declared, p.Accepts, p.Rejects = result.Location{}, nil, nil
	p.Options, p.Operands = slices.Clone(p.Options), slices.Clone(p.Operands)
	for i := range p.Options {
		p.Options[i].Declared = result.Location{}
	}
	for i := range p.Operands {
		p.Operands[i].Declared = result.Location{}
	}
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	err := errors.Join(encoder.Encode(p), encoder.Encode(inv.command))
	return hex.EncodeToString(hash.Sum(nil)), err
}

// approvalRecords holds records by the keys of their invocations.
type approvalRecords map[string]approvalRecord

type approvalShelf = store.Shelf[approvalRecord]

// withApprovals calls use with the records that have not expired, while no other process can touch them.
func (c *Catalog) withApprovals(ctx context.Context, use func(approvalShelf, approvalRecords) error) error {
	unlock, err := c.ws.Store.Lock(ctx, "approvals", nil)
	if err != nil {
		return err
	}
	defer unlock()
	shelf := store.ShelfOf[approvalRecord](c.ws.Store, "approvals")
	keys, err := shelf.Names()
	if err != nil {
		return err
	}
	records := approvalRecords{}
	for _, key := range keys {
		// One that cannot be read grants nothing, and the question is asked again.
		if record, err := shelf.Get(key); err == nil && c.ws.Now().Before(record.Expires) {
			records[key] = record
		} else if err := shelf.Delete(key); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return use(shelf, records)
}

// findOrRequestApproval returns the record of an invocation, and stores the question if it is new.
// A single grant is spent by this call.
func (c *Catalog) findOrRequestApproval(
	ctx context.Context, inv invocation, question result.Approval,
) (record approvalRecord, err error) {
	key, err := inv.key()
	if err != nil {
		return record, err
	}
	err = c.withApprovals(ctx, func(shelf approvalShelf, records approvalRecords) error {
		var known bool
		record, known = records[key]
		switch {
		case known && record.Answer == dsl.Allow && !record.Repeats:
			return shelf.Delete(key)
		case known:
			return nil
		case len(waiting(records)) >= maxPending:
			return refuseCommand("it needs approval, and %d requests are waiting already; "+
				"wait for a person to answer those", maxPending)
		}
		question.ID = strings.ToLower(rand.Text()[:10])
		record = approvalRecord{Approval: question, Expires: c.ws.Now().Add(pendingTTL)}
		return shelf.Put(key, record)
	})
	return record, err
}

func waiting(records approvalRecords) []result.Approval {
	var open []approvalRecord
	for _, record := range records {
		if record.Answer == "" {
			open = append(open, record)
		}
	}
	slices.SortFunc(open, func(a, b approvalRecord) int {
		return cmp.Or(a.Expires.Compare(b.Expires), cmp.Compare(a.Approval.ID, b.Approval.ID))
	})
	approvals := make([]result.Approval, len(open))
	for i, record := range open {
		approvals[i] = record.Approval
	}
	return approvals
}

// Waiting lists the requests that no person has answered, oldest first.
func (c *Catalog) Waiting(ctx context.Context) (approvals []result.Approval, err error) {
	err = c.withApprovals(ctx, func(_ approvalShelf, records approvalRecords) error {
		approvals = waiting(records)
		return nil
	})
	return approvals, err
}

// Approve lets a request run when it is next made, with exactly the same argv,
// folder, limits and profile definition.
func (c *Catalog) Approve(ctx context.Context, id string, grant Grant) error {
	if grant.For < 0 {
		return usage.Errorf("a grant cannot last %s; give a time such as 1h", grant.For)
	}
	return c.answer(ctx, id, approvalRecord{
		Answer: dsl.Allow, Approver: grant.Approver, Repeats: grant.For > 0,
		Expires: c.ws.Now().Add(cmp.Or(grant.For, answerTTL)),
	})
}

// Deny refuses a request for an hour, or takes back its grant. The model is told the reason.
func (c *Catalog) Deny(ctx context.Context, id, approver, reason string) error {
	expires := c.ws.Now().Add(answerTTL)
	return c.answer(ctx, id, approvalRecord{Answer: dsl.Deny, Approver: approver, Reason: reason, Expires: expires})
}

func (c *Catalog) answer(ctx context.Context, id string, answer approvalRecord) error {
	return c.withApprovals(ctx, func(shelf approvalShelf, records approvalRecords) error {
		for key, record := range records {
			if strings.EqualFold(record.Approval.ID, strings.TrimSpace(id)) {
				answer.Approval = record.Approval
				return shelf.Put(key, answer)
			}
		}
		return usage.Errorf("this project has no request %q, or it was used or has expired; "+
			"verify approve lists those that wait", id)
	})
}

// question describes an invocation to a person. The model's reason comes last, in quotes.
func (e *execution) question(inv invocation, r evaluation) result.Approval {
	cmd := inv.command
	var keys []string
	for _, entry := range e.runner.Environment(cmd) {
		name, _, _ := strings.Cut(entry, "=")
		keys = append(keys, name)
	}
	for _, secret := range cmd.Secrets {
		keys = append(keys, secret.Env)
	}
	slices.Sort(keys)

	argv := e.redactAll(cmd.Argv)
	text := fmt.Sprintf("May the model run `%s` in %q? Its risk is %s.", show.Argv(argv), cmd.Dir, r.riskInWords())
	if !slices.Equal(argv, cmd.Argv) {
		r.reasons = append(r.reasons, "a part of it looks like a secret, and is not shown")
	}
	if len(r.reasons) > 0 {
		text += " Note that " + strings.Join(r.reasons, "; ") + "."
	}
	if e.req.Reason != "" {
		text += fmt.Sprintf(" The model says: %.500q", e.runner.Redact(e.req.Reason))
	}
	return result.Approval{
		Kind: "COMMAND_APPROVAL", Profile: inv.profile.Name, ArgvPreview: argv, Risk: r.risk, Network: hostsOf(cmd),
		WorkspaceMutation: len(cmd.Writes) > 0 && r.risk != result.RiskRead, EnvKeys: keys, Question: text,
	}
}
