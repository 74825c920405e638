package dsl

import (
	"regexp"
	"sync"

	"example.com/verify/result"
)

// Policy decides which requests run.
type Policy struct {
	// Risks has a decision for every risk.
	Risks map[result.Risk]Decision
	// Unknown, Deny and Allow apply to a command line that fits no profile.
	Unknown     Decision
	Deny, Allow []*regexp.Regexp
	// Command is what such a line runs as, but for its Argv.
	Command Command
}

// Decision is what a policy says of a request.
type Decision string

// The decisions.
const (
	Allow   Decision = "allow"
	Approve Decision = "approve"
	Deny    Decision = "deny"
)

// A riskRule is what a policy says of one risk by default.
type riskRule struct {
	risk     result.Risk
	decision Decision
	meaning  string
}

// riskRules lists the risks from the least to the greatest.
func riskRules() []riskRule {
	return []riskRule{
		{result.RiskRead, Allow, "commands such as `ls` and `git status`, which can write nothing"},
		{result.RiskBuild, Allow, "commands such as `mvn` and `go test`"},
		{result.RiskFormat, Allow, "commands such as `gofmt` and `prettier`, whose edits are kept all or none"},
		{result.RiskInstall, Approve, "commands such as `npm ci` and `pip install`"},
		{result.RiskScript, Approve, "commands such as `npm test` and `make`, and any unknown program"},
		{result.RiskNetwork, Deny, "commands such as `curl`, `ssh` and `git push`"},
		{result.RiskDestructive, Deny, "commands such as `rm` and `git reset`"},
		{result.RiskPrivileged, Deny, "commands such as `sudo` and `mount`, whatever risk their profile declares"},
	}
}

func riskType() valueType[result.Risk] {
	var risks []result.Risk
	for _, rule := range riskRules() {
		risks = append(risks, rule.risk)
	}
	return choiceType(risks...)
}

func (r riskRule) field() field[Policy] {
	decisions := choiceType(Allow, Approve, Deny)
	if r.risk == result.RiskPrivileged {
		decisions = choiceType(Deny)
	}
	f := unbound[Policy](string(r.risk), decisions.Type, r.meaning).ifAbsent(inCode(decisions.write(r.decision)))
	f.decode = func(b body, p *Policy) {
		decision := r.decision
		decisions.decode(b, f.Name, &decision)
		p.Risks[r.risk] = decision
	}
	return f
}

var policyFields = sync.OnceValue(func() fields[Policy] {
	var table fields[Policy]
	for _, rule := range riskRules() {
		table = append(table, rule.field())
	}
	partial, whole := patternType(value.pattern), patternType(value.wholePattern)
	return append(table,
		bind("unknown", choiceType(Approve, Deny), func(p *Policy) *Decision { return &p.Unknown },
			"a command line that fits no profile"),
		bind("deny", listType("patterns", partial), func(p *Policy) *[]*regexp.Regexp { return &p.Deny },
			"refuses a line that fits no profile, if one matches any part of it"),
		bind("allow", listType("patterns", whole), func(p *Policy) *[]*regexp.Regexp { return &p.Allow },
			"allows a line that fits no profile, if one matches all of it"),
	)
})

func defaultPolicy() Policy { return Policy{Risks: map[result.Risk]Decision{}, Unknown: Deny} }

func policyBlock() *Block {
	return &Block{
		Type: "policy", Once: true, Meaning: "which requests run, wait for a person, or are refused",
		Attributes: policyFields().describe(defaultPolicy()),
	}
}

func decodePolicyBlock(b body, defaults Command) Policy {
	p := defaultPolicy()
	p.Command = catalogDefaults(defaults)
	p.Command.Timeout = profileTimeout
	policyFields().decode(b, &p)
	return p
}
