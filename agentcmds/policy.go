package agentcmds

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/show"
	"example.com/verify/internal/workspace"
	"example.com/verify/result"
)

// longTimeout is the most that a command gets without a person's approval.
const longTimeout = 900 * time.Second

const reasonSuppliesCode = "the model supplies the code that it runs"

// An invocation is a request that has been resolved to a profile and a command.
type invocation struct {
	// profile has no name for a line that fits none.
	profile dsl.Profile
	// command is the profile's, with the request's arguments, folder and limits.
	command dsl.Command
}

func newInvocation(p dsl.Profile) invocation { return invocation{profile: p, command: p.Command} }

// An evaluation is what the policy says of an invocation.
type evaluation struct {
	risk     result.Risk
	decision dsl.Decision
	// reasons say, in plain words, why it is not simply allowed.
	reasons []string
}

func (r *evaluation) requireApprovalIf(needed bool, format string, args ...any) {
	if needed && r.decision != dsl.Deny {
		r.decision, r.reasons = dsl.Approve, append(r.reasons, fmt.Sprintf(format, args...))
	}
}

func (inv invocation) risk() result.Risk {
	inferred := inferRisk(inv.command.Argv)
	switch {
	case inferred == result.RiskPrivileged:
		return inferred
	case inferred == result.RiskRead && len(inv.command.Writes) > 0:
		inferred = result.RiskBuild
	}
	return cmp.Or(inv.profile.Risk, inferred)
}

// evaluatePolicy asks for the tree only if the command has writes.
func evaluatePolicy(policy dsl.Policy, inv invocation, tree workspace.Tree) (evaluation, error) {
	r := evaluation{risk: inv.risk()}
	r.decision = policy.Risks[r.risk]
	if inv.profile.Name == "" {
		r.evaluateLine(policy, inv.command.Argv)
	}
	declared, cmd := inv.profile.Command, inv.command
	memory := cmp.Or(declared.Limits.Memory, sandbox.DefaultMemory())
	suppliesCode := inv.profile.Name != "" && takesCode(declared.Argv, cmd.Argv[len(declared.Argv):])
	r.requireApprovalIf(suppliesCode, reasonSuppliesCode)
	r.requireApprovalIf(len(hostsOf(cmd)) > 0, "it reaches the network")
	r.requireApprovalIf(len(cmd.Sockets) > 0, "it reaches the sockets %s", strings.Join(cmd.Sockets, ", "))
	r.requireApprovalIf(len(cmd.Secrets) > 0, "it is lent a secret")
	r.requireApprovalIf(cmd.Timeout > min(longTimeout, declared.Timeout), "it may run for %s", cmd.Timeout)
	askedMemory := humanize.IBytes(uint64(cmd.Limits.Memory))
	r.requireApprovalIf(cmd.Limits.Memory > memory, "it may use %s of memory", askedMemory)

	hasBudget := cmd.Limits.ChangedFiles != nil || cmd.Limits.ChangedLines != nil
	if len(cmd.Writes) == 0 || r.risk == result.RiskFormat && hasBudget {
		return r, nil
	}
	snap, err := tree()
	if err != nil {
		return r, err
	}
	files := snap.Files()
	isWritten := func(f snapshot.File) bool { return f.Tracked && glob.Set(cmd.Writes).Match(f.Path) }
	if i := slices.IndexFunc(files, isWritten); i >= 0 {
		r.requireApprovalIf(true, "it may change tracked files, such as %q", files[i].Path)
	}
	return r, nil
}

// evaluateLine decides on a line that fits no profile. The risks that the policy
// denies are its built-in denylist, which only a pattern that spells out the whole line lifts.
func (r *evaluation) evaluateLine(policy dsl.Policy, argv []string) {
	line := show.Argv(argv)
	denies := func(p *regexp.Regexp) bool { return p.MatchString(line) || p.MatchString(strings.Join(argv, " ")) }
	allows := func(p *regexp.Regexp) bool {
		spellsOut := patternText(p) == line || patternText(p) == regexp.QuoteMeta(line)
		return p.MatchString(line) && (r.decision != dsl.Deny || spellsOut)
	}
	switch {
	case r.risk == result.RiskPrivileged:
	case slices.ContainsFunc(policy.Deny, denies):
		r.decision, r.reasons = dsl.Deny, []string{"it fits no profile, and the policy denies such a line"}
	case slices.ContainsFunc(policy.Allow, allows):
		r.decision = dsl.Allow
		suppliesCode := takesCode(argv[:1], argv[1:]) && slices.ContainsFunc(argv, isCodeOption)
		r.requireApprovalIf(suppliesCode, reasonSuppliesCode)
	case policy.Unknown == dsl.Deny:
		r.decision, r.reasons = dsl.Deny, []string{"it fits no profile"}
	default:
		r.requireApprovalIf(true, "it fits no profile")
	}
}

func (r evaluation) riskInWords() string {
	return fmt.Sprintf("%s (%s)", r.risk, riskClasses()[rank(r.risk)].meaning)
}

func (r evaluation) whyDenied() string {
	if len(r.reasons) > 0 {
		return r.reasons[0]
	}
	return "the policy denies the risk " + r.riskInWords()
}

func hostsOf(cmd dsl.Command) []string {
	if cmd.Network.Open {
		return []string{"*"}
	}
	return cmd.Network.Hosts
}
