package javascript

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	knipHeading = kit.LazyRegexp(`^((?:Unused|Unlisted|Unresolved|Duplicate|Referenced|Exports|Exported) ` +
		`[A-Za-z ]+) \((\d+)\)$`)
	knipGap = kit.LazyRegexp(`  +`)
)

// knip reads Knip's default reporter: a heading with a count, and then a row for each finding.
// A row has a name, perhaps what sort of thing that is, and a place. It does not say whether it fails the run.
type knip struct {
	out     *kit.Collector
	heading string
	// left is how many rows of the heading are still to come.
	left int
}

func newKnip(out *kit.Collector) kit.LogParser { return &knip{out: out} }

func (k *knip) Line(text string) bool {
	if k.left == 0 {
		if !strings.HasSuffix(text, ")") || !knipHeading().MatchString(text) {
			return false
		}
		m := knipHeading().FindStringSubmatch(text)
		k.heading, k.left = m[1], kit.Number(m[2])
		return true
	}
	columns := knipGap().Split(strings.TrimSpace(text), -1)
	at, hasLine := kit.Position(columns[len(columns)-1])
	if !hasLine {
		at.Path = columns[len(columns)-1]
	}
	if _, ok := k.out.Project.Find(kit.Place{Location: at}, ""); !ok {
		k.End()
		return false
	}
	message := k.heading
	if k.left--; len(columns) > 1 {
		message += ": " + columns[0]
	}
	k.out.Add(kit.Finding{Problem: result.Problem{
		Kind: result.KindLocatedMessage, Category: result.CategoryLint, Location: at, Message: message,
	}})
	return true
}

func (k *knip) End() { k.left = 0 }
