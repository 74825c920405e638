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

// An order is a request that has been understood.
type order struct {
	// profile has no name for a line that fits none.
	profile dsl.Profile
	// command is the profile's, with the request's arguments, folder and limits.
	command dsl.Command
}

func newOrder(p dsl.Profile) order { return order{profile: p, command: p.Command} }

// A ruling is what the policy says of an order.
type ruling struct {
	risk     result.Risk
	decision dsl.Decision
	// reasons say, in plain words, why it is not simply allowed.
	reasons []string
}

func (r *ruling) askIf(needed bool, format string, args ...any) {
	if needed && r.decision != dsl.Deny {
		r.decision, r.reasons = dsl.Approve, append(r.reasons, fmt.Sprintf(format, args...))
	}
}

func (o order) risk() result.Risk {
	inferred := inferRisk(o.command.Argv)
	switch {
	case inferred == result.RiskPrivileged:
		return inferred
	case inferred == result.RiskRead && len(o.command.Writes) > 0:
		inferred = result.RiskBuild
	}
	return cmp.Or(o.profile.Risk, inferred)
}

// rule asks for the tree only if the command has writes.
func rule(policy dsl.Policy, o order, tree workspace.Tree) (ruling, error) {
	r := ruling{risk: o.risk()}
	if r.decision = policy.Risks[r.risk]; o.profile.Name == "" {
		r.ruleOnLine(policy, o.command.Argv)
	}
	declared, cmd := o.profile.Command, o.command
	memory := cmp.Or(declared.Limits.Memory, sandbox.DefaultMemory())
	r.askIf(o.profile.Name != "" && takesCode(declared.Argv, cmd.Argv[len(declared.Argv):]), "the model supplies the code that it runs")
	r.askIf(len(hostsOf(cmd)) > 0, "it reaches the network")
	r.askIf(len(cmd.Sockets) > 0, "it reaches the sockets %s", strings.Join(cmd.Sockets, ", "))
	r.askIf(len(cmd.Secrets) > 0, "it is lent a secret")
	r.askIf(cmd.Timeout > min(longTimeout, declared.Timeout), "it may run for %s", cmd.Timeout)
	r.askIf(cmd.Limits.Memory > memory, "it may use %s of memory", humanize.IBytes(uint64(cmd.Limits.Memory)))

	hasBudget := cmd.Limits.ChangedFiles != nil || cmd.Limits.ChangedLines != nil
	if len(cmd.Writes) == 0 || r.risk == result.RiskFormat && hasBudget {
		return r, nil
	}
	snap, err := tree()
	if err != nil {
		return r, err
	}
	files := snap.Files()
	if i := slices.IndexFunc(files, func(f snapshot.File) bool { return f.Tracked && glob.Set(cmd.Writes).Match(f.Path) }); i >= 0 {
		r.askIf(true, "it may change tracked files, such as %q", files[i].Path)
	}
	return r, nil
}

// ruleOnLine decides on a line that fits no profile. The risks that the policy
// denies are its built-in denylist, which only a pattern that spells out the whole line lifts.
func (r *ruling) ruleOnLine(policy dsl.Policy, argv []string) {
	line := show.Argv(argv)
	denies := func(p *regexp.Regexp) bool { return p.MatchString(line) || p.MatchString(strings.Join(argv, " ")) }
	allows := func(p *regexp.Regexp) bool {
		return p.MatchString(line) && (r.decision != dsl.Deny || source(p) == line || source(p) == regexp.QuoteMeta(line))
	}
	switch {
	case r.risk == result.RiskPrivileged:
	case slices.ContainsFunc(policy.Deny, denies):
		r.decision, r.reasons = dsl.Deny, []string{"it fits no profile, and the policy denies such a line"}
	case slices.ContainsFunc(policy.Allow, allows):
		r.decision = dsl.Allow
		r.askIf(takesCode(argv[:1], argv[1:]) && slices.ContainsFunc(argv, isCodeOption), "the model supplies the code that it runs")
	case policy.Unknown == dsl.Deny:
		r.decision, r.reasons = dsl.Deny, []string{"it fits no profile"}
	default:
		r.askIf(true, "it fits no profile")
	}
}

func (r ruling) riskInWords() string {
	return fmt.Sprintf("%s (%s)", r.risk, riskClasses()[rank(r.risk)].meaning)
}

func (r ruling) whyDenied() string {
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
