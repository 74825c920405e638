package python

import (
	"slices"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// A traceback digests one Python failure as it is read: in Python's own form,
// any of pytest's, or a doctest's. What matters comes last, and may come late.
type traceback struct {
	// frames are the latest, outermost first.
	frames []kit.Place
	// marked is pytest's last run of "E" lines, and plain the text below the last frame.
	marked, plain kit.Excerpt
	inMarked      bool
	// inFrame says that indented lines are the source of Python's last frame.
	inFrame bool
	// example is the text from a doctest's last prompt on.
	example kit.Excerpt
	detail  kit.Excerpt
}

func (t *traceback) add(text string) {
	t.detail.Add(text)
	if text == "E" || strings.HasPrefix(text, "E  ") {
		t.addMarked(strings.TrimSpace(text[1:]))
		return
	}
	t.inMarked = false
	if _, rest := kit.Margin(text); kit.HasAnyPrefix(rest, "| ", "+-") { // an exception group is drawn in a box
		text = strings.TrimPrefix(rest, "| ")
	}
	numbered := strings.TrimLeft(text, "0123456789")
	if len(numbered) < len(text) && strings.Contains(numbered, ">>> ") {
		t.example, text = kit.Excerpt{}, numbered
		t.example.Add(text)
		return
	}
	if p, ok := tracebackFrame(text); ok {
		t.addFrame(p)
		if t.inFrame = kit.Indented(text); t.inFrame {
			t.plain = kit.Excerpt{}
		}
		return
	}
	if !t.example.Empty() {
		t.example.Add(text)
	}
	if t.inFrame = t.inFrame && kit.Indented(text); !t.inFrame && !kit.HasAnyPrefix(text, "+-", "[gw") {
		t.plain.Add(text)
	}
}

func (t *traceback) addMarked(text string) {
	if !t.inMarked {
		t.marked, t.inMarked = kit.Excerpt{}, true
	}
	switch p, ok := kit.PythonFrame(text); {
	case ok && strings.HasPrefix(text, "File ") && t.marked.Empty():
		t.addFrame(p) // a syntax error: its place, its source and then its message
		t.marked.Add(text)
	case kit.HasAnyPrefix(text, "SyntaxError: ", "IndentationError: ", "TabError: "):
		t.marked = kit.Excerpt{}
		t.marked.Add(text)
	case !kit.HasAnyPrefix(text, "? ", "Use -v to get ", "Omitting ", "...Full output truncated"):
		t.marked.Add(text)
	}
}

func (t *traceback) addFrame(p kit.Place) {
	if len(t.frames) == 2*kit.MaxFrames {
		t.frames = slices.Delete(t.frames, 1, kit.MaxFrames)
	}
	t.frames = append(t.frames, p)
}

func tracebackFrame(text string) (kit.Place, bool) {
	if _, rest := kit.Margin(text); strings.HasPrefix(rest, `File "`) {
		return kit.PythonFrame(rest)
	}
	if kit.Indented(text) || strings.HasPrefix(text, ">") {
		return kit.Place{}, false
	}
	p, ok := kit.LeadingFrame(text)
	return p, ok && !strings.Contains(p.Path, " = ")
}

// failure makes the finding of a test, placed at the innermost frame of the project.
func (t *traceback) failure(class, name string) kit.Finding {
	f := kit.TestFailure(class, name)
	f.Places = slices.Clone(t.frames)
	slices.Reverse(f.Places)
	for _, p := range f.Places {
		if !kit.IsDependency(kit.Slashed(p.Path)) && !strings.HasPrefix(p.Path, "<") {
			f.Location = p.Location
			break
		}
	}
	text := t.marked.String()
	switch example := t.example.String(); {
	case text != "":
	case example != "":
		text, _, _ = strings.Cut(example, "\nTraceback ")
	default:
		text = t.plain.String()
	}
	f.Message, f.Detail = kit.Squeeze(text), kit.BriefPytestFrames(t.detail.String())
	if _, rest, ok := strings.Cut(text, "\nExpected:\n"); ok {
		expected, actual, _ := strings.Cut(rest, "\nGot:\n")
		f.Expected, f.Actual = kit.Squeeze(expected), kit.Squeeze(actual)
	} else {
		f.Expected, f.Actual = kit.Compared(text)
	}
	if len(f.Detail) > kit.MaxDetail { // keep the end, where the error is
		_, f.Detail, _ = strings.Cut(f.Detail[len(f.Detail)-kit.MaxDetail:], "\n")
	}
	return f
}

// atDefinition places f at its test's "def" in file, unless it has a frame in the project.
func atDefinition(project *kit.Locator, f *kit.Finding, file string) {
	if file == "" || kit.InProject(project, f.Places) || f.Line > 0 && !kit.IsAbsolute(kit.Slashed(f.Path)) {
		return
	}
	if f.Location = (result.Location{Path: file}); f.TestName != "" {
		function, _, _ := strings.Cut(f.TestName, "[")
		f.Location = kit.SpelledAt(project, file, "def "+function+"(")
	}
}
