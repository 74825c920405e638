package javascript

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	biomeHeader  = kit.LazyRegexp(`^(\S+) ([\w/]+)(?: +FIXABLE)? +━+$`)
	biomeMessage = kit.LazyRegexp(`^  ([×✖x!⚠iℹ]) (.+)$`)
	oxlintRule   = kit.LazyRegexp(`^  ([×x!⚠]) ([\w-]+\([\w/-]+\)): (.+)$`)
	oxlintPlace  = kit.LazyRegexp(`^ +[,╭][-─]\[(.+:\d+:\d+)\]$`)
)

func lintFinding(kind result.Kind, mark, rule, message string) kit.Finding {
	f := kit.Finding{Problem: result.Problem{Kind: kind, Category: result.CategoryLint, Rule: rule, Message: message}}
	if !strings.ContainsAny(mark, "×✖x") {
		f.Severity = result.SeverityWarning
	}
	return f
}

// biome reads the default reporter, which gives a place and a rule, and then a message.
type biome struct {
	out    *kit.Collector
	header []string
}

func newBiome(out *kit.Collector) kit.LogParser { return &biome{out: out} }

func (b *biome) Line(text string) bool {
	if strings.HasSuffix(text, "━") {
		b.header = biomeHeader().FindStringSubmatch(text)
		return b.header != nil
	}
	header := b.header
	if header == nil || text == "" {
		return header != nil
	}
	b.header = nil
	m := biomeMessage().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	f := lintFinding("BIOME_VIOLATION", m[1], header[2], m[2])
	if f.Location, _ = kit.Position(header[1]); f.Line == 0 {
		f.Path = header[1]
	}
	b.out.Add(f)
	return true
}

func (*biome) End() {}

// oxlint reads the default format, which gives a rule and a message, and then a place.
type oxlint struct {
	out  *kit.Collector
	rule []string
}

func newOxlint(out *kit.Collector) kit.LogParser { return &oxlint{out: out} }

func (o *oxlint) Line(text string) bool {
	rule := o.rule
	if o.rule = nil; rule == nil {
		if kit.Indented(text) && strings.Contains(text, "): ") {
			o.rule = oxlintRule().FindStringSubmatch(text)
		}
		return o.rule != nil
	}
	place := oxlintPlace().FindStringSubmatch(text)
	if place != nil {
		f := lintFinding("OXLINT_VIOLATION", rule[1], rule[2], rule[3])
		f.Location, _ = kit.Position(place[1])
		o.out.Add(f)
	}
	return place != nil
}

func (*oxlint) End() {}
