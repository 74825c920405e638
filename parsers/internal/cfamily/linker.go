package cfamily

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const kindLink result.Kind = "LINK_ERROR"

var (
	linkerName = kit.LazyRegexp(`^(?:\S*[/\\-])?(?:ld|lld|mold)(?:\.(?:bfd|gold|lld))?(?:\.exe)?: ` +
		`(?:(?:fatal )?error: )?(.*)$`)
	// LinkerComplaint matches a line in which a linker says what is wrong.
	LinkerComplaint = kit.LazyRegexp(`(?:undefined reference to|multiple definition of|undefined ` +
		`(?:hidden )?symbol:|duplicate symbol:?|cannot find|unable to find library|library .*not found) .*`)
	linkerSource = kit.LazyRegexp(`((?:\b[A-Z]:)?[^\s:()][^:()]*\.\w+):(?:(\d+)|\(\.)`)
	appleSymbol  = kit.LazyRegexp(`^  "(.+)", referenced from:$`)
)

// linker reads GNU ld, gold, LLD, mold and Apple's ld.
type linker struct {
	out *kit.Collector
	// pending is an error of LLD's, whose places follow on lines that start with ">>>".
	pending *kit.Finding
	detail  kit.Excerpt
}

func (l *linker) Line(text string) bool {
	if l.pending != nil && strings.HasPrefix(text, ">>> ") {
		l.detail.Add(text)
		return true
	}
	l.End()
	if strings.HasSuffix(text, ", referenced from:") {
		if m := appleSymbol().FindStringSubmatch(text); m != nil {
			l.start("undefined symbol: "+m[1], "")
			return true
		}
	}
	rest, named := text, false
	if program, _, _ := strings.Cut(text, ": "); kit.HasAnySuffix(program, "ld", "ld.bfd", "ld.exe") {
		if m := linkerName().FindStringSubmatch(text); m != nil {
			rest, named = m[1], true
		}
	}
	if !named && (kit.Indented(text) ||
		!strings.Contains(text, ": undefined reference to ") && !strings.Contains(text, ": multiple definition of ")) {
		return false
	}
	switch at := LinkerComplaint().FindStringIndex(rest); {
	case strings.Contains(rest, "warning: "), strings.HasPrefix(rest, "NOTE: "),
		strings.Contains(rest, "more undefined references"):
	case at != nil:
		message, _, _ := strings.Cut(rest[at[0]:], "; ") // the rest names temporary files
		l.start(message, rest[:at[0]])
		if message != rest[at[0]:] {
			l.detail.Add(rest)
		}
	case !strings.HasSuffix(rest, ":") && !kit.HasAnySuffix(rest, "definition here", "defined here") &&
		!kit.HasAnyPrefix(rest, "symbol(s) not found", "final link failed", "skipping "):
		l.start(rest, "")
	}
	return true
}

func (l *linker) start(message, where string) {
	l.pending = &kit.Finding{Places: LinkerPlaces(where), Problem: result.Problem{
		Kind: kindLink, Category: result.CategoryBuild, Message: message,
	}}
}

// LinkerPlaces returns the sources that a linker's words name: with a line if
// there was debug information, and otherwise as "main.c:(.text+0x5)".
func LinkerPlaces(text string) []kit.Place {
	var places []kit.Place
	for line := range strings.Lines(text) {
		line = strings.NewReplacer(">>> referenced by ", "", ">>> defined at ", "").Replace(line)
		found := linkerSource().FindAllStringSubmatch(line, 2)
		for i := len(found) - 1; i >= 0 && len(places) < kit.MaxFrames; i-- { // LLD gives the name, then the whole path
			if m := found[i]; !kit.HasAnySuffix(m[1], ".o", ".obj", ".a", ".so") {
				places = append(places, kit.Place{Location: result.Location{Path: m[1], Line: kit.Number(m[2])}})
			}
		}
	}
	return places
}

func (l *linker) End() {
	if l.pending != nil {
		f := *l.pending
		f.Detail = l.detail.String()
		if len(f.Places) == 0 {
			f.Places = LinkerPlaces(f.Detail)
		}
		l.out.Add(f)
		*l = linker{out: l.out}
	}
}
