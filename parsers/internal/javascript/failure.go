package javascript

import (
	"cmp"
	"path"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	// jsCodeFrame matches the numbered source that Jest, Babel and Vite print below a message.
	jsCodeFrame = kit.LazyRegexp(`^(?:> +)?\d+ *[|│]`)
	// jsSyntaxPlace matches where Babel, Oxc, Vite, esbuild, ts-jest and Node say that a file does not parse.
	jsSyntaxPlace = kit.LazyRegexp(`(?m)^\s*(?:SyntaxError: (.+?): .*\((\d+):(\d+)\):?$|` +
		`[╭,][─-]\[ ?(.+?):(\d+):(\d+) ?\]|` +
		`(?:At file|File): (.+?):(\d+):(\d+)$|(\S.*?):(\d+):(\d+)(?:: ERROR: | - error TS)|` +
		`((?:/|file:|\w:\\).*):(\d+)()\n.*\n *\^)`)
	jsErrorHead = kit.LazyRegexp(`(?m)^\s*\w*Error(?: \[\w+\])?: `)
)

// IsScript reports whether a file has the extension of JavaScript or of a language built on it.
func IsScript(file string) bool {
	switch path.Ext(file) {
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".coffee":
		return true
	}
	return false
}

// jsFailure makes the finding of a JavaScript error, printed as a message and then a stack.
func jsFailure(class, name, text string) kit.Finding {
	f := kit.TestFailure(class, name)
	f.Places = jsSyntaxPlaces(text)
	var message, detail kit.Excerpt
	inMessage := true
	for line := range strings.SplitSeq(kit.Dedented(text), "\n") {
		trimmed := strings.TrimSpace(line)
		p, located := kit.JSFrame(trimmed)
		frame := located || strings.HasPrefix(trimmed, "at ") && strings.ContainsAny(trimmed, "(:")
		located = located && !kit.IsDependency(kit.Slashed(p.Path))
		if located && len(f.Places) < kit.MaxFrames {
			f.Places = append(f.Places, p)
		}
		if inMessage = inMessage && !frame && !jsCodeFrame().MatchString(trimmed); inMessage {
			message.Add(line)
		}
		if located || !frame {
			detail.Add(line)
		}
	}
	f.Expected, f.Actual = kit.ComparedAroundDiff(message.String(), jsCompared)
	f.Message, f.Detail = kit.Squeeze(message.String()), detail.String()
	return f
}

// jsLoadFailure is jsFailure for a file that did not load, where advice or source may precede the error.
func jsLoadFailure(class, text string) kit.Finding {
	f := jsFailure(class, "", text)
	if at := jsErrorHead().FindStringIndex(text); at != nil {
		f.Message = jsFailure(class, "", text[at[0]:]).Message
	}
	f.Message, _, _ = strings.Cut(f.Message, " Require stack:")
	return f
}

// addJSFailure records f. If its stack names no line of the project, it goes to where file has the test's title.
func addJSFailure(out *kit.Collector, f kit.Finding, file, title string) {
	f.Location = result.Location{Path: file}
	switch {
	case kit.InProject(out.Project, f.Places):
	case file == "" && len(f.Places) > 0:
		f.Location = f.Places[0].Location
	case title != "":
		f.Location = kit.SpelledAt(out.Project, file, `"`+title+`"`, "'"+title+"'", "`"+title+"`")
	}
	out.Add(f)
}

// jsSyntaxPlaces returns where text says that a file does not parse. Its stack is only the parser's.
func jsSyntaxPlaces(text string) []kit.Place {
	var places []kit.Place
	for _, m := range jsSyntaxPlace().FindAllStringSubmatch(text, 4) {
		for i := 1; i < len(m); i += 3 {
			if m[i] == "" {
				continue
			}
			at := result.Location{Path: m[i], Line: kit.Number(m[i+1]), Column: kit.Number(m[i+2])}
			if !strings.Contains(m[0], "─") && !strings.Contains(m[0], "error TS") && m[i+2] != "" {
				at.Column++ // the others count columns from 0
			}
			places = append(places, kit.Place{Location: at})
			if strings.Contains(m[0], "At file: /") { // Vite may start the path at its root
				at.Path = at.Path[1:]
				places = append(places, kit.Place{Location: at})
			}
		}
	}
	return places
}

func jsCompared(message string) (expected, actual string) {
	if expected, actual = jsDiffSides(message); expected != actual {
		return expected, actual
	}
	return kit.Compared(message)
}

// jsDiffSides rebuilds the two values from the last diff in a message. Its legend says which sign is whose.
func jsDiffSides(message string) (expected, actual string) {
	var wanted, got []string
	var sign byte
	for line := range strings.Lines(message) {
		switch line = strings.TrimSpace(line); {
		case kit.HasAnyPrefix(line, "- Expected", "- Snapshot", "+ actual - expected", "--- expected"):
			sign, wanted, got = '-', nil, nil
		case line == "+ expected - actual", line == avaLegend:
			sign, wanted, got = '+', nil, nil
		case sign == 0 || line == "" || kit.HasAnyPrefix(line, "+ Received", "+++ actual", "@@"):
		case line[0] == sign:
			wanted = append(wanted, line[1:])
		case line[0] == '+' || line[0] == '-':
			got = append(got, line[1:])
		default:
			wanted, got = append(wanted, line), append(got, line)
		}
	}
	return kit.Squeeze(strings.Join(wanted, " ")), kit.Squeeze(strings.Join(got, " "))
}

// withoutProjectLabel drops the name that Jest and Vitest put before a test file when a run has several projects.
func withoutProjectLabel(project *kit.Locator, text string) string {
	text = strings.TrimSpace(text)
	for rest, more := text, strings.Contains(text, " ") &&
		len(text) < kit.MaxMessage; more; _, rest, more = strings.Cut(rest, " ") {
		if _, ok := project.Find(kit.Place{Location: result.Location{Path: rest}}, ""); ok {
			return rest
		}
	}
	if label, file, _ := strings.Cut(text, " "); !strings.Contains(label, "/") {
		return cmp.Or(strings.TrimSpace(file), text)
	}
	return text
}
