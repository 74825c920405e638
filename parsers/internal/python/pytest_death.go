package python

import (
	"slices"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// FatalError opens the message of a crash of the interpreter.
const FatalError = "Fatal Python error: "

var pythonDumpFrame = kit.LazyRegexp(`^  File "(.+)", line (\d+),? in (\S+)$`)

// A pytestDeath is the stack that is dumped as the process ends in mid-test: by
// faulthandler on a fatal signal, or by pytest-timeout with its thread method.
type pytestDeath struct {
	message string
	frames  []pytestFrame
	// reading says that the stack is that of the test's thread. Only faulthandler's starts with the innermost.
	reading, innermostFirst bool
	// inPytest says that the stack goes through pytest, and inChild that it is of a process whose parent lives on.
	inPytest, inChild bool
}

type pytestFrame struct {
	kit.Place
	function string
}

// line reports whether text is a part of the stack.
func (d *pytestDeath) line(text string) bool {
	if d.reading = d.reading && kit.Indented(text); d.reading {
		d.frame(text)
		return true
	}
	if at := strings.Index(text, FatalError); at >= 0 {
		*d = pytestDeath{message: kit.Clip(text[at:], kit.MaxMessage), innermostFirst: true}
	} else if title, ok := ruled(text, '~'); ok && strings.HasPrefix(title, "Stack of MainThread") {
		*d = pytestDeath{message: "the test was stopped at its timeout", reading: true}
	} else if d.innermostFirst && kit.HasAnyPrefix(text, "Current thread 0x", "Stack (most recent call first)") {
		d.reading = true
	}
	return d.reading
}

func (d *pytestDeath) frame(text string) {
	m := pythonDumpFrame().FindStringSubmatch(text)
	if m == nil {
		return
	}
	file := kit.Slashed(m[1])
	d.inPytest = d.inPytest || strings.Contains(file, "/_pytest/")
	d.inChild = d.inChild || strings.Contains(file, "/execnet/") ||
		strings.HasSuffix(file, "/multiprocessing/process.py") && m[3] == "_bootstrap"
	if !kit.IsDependency(file) && len(d.frames) < kit.MaxFrames {
		at := result.Location{Path: kit.Clip(file, kit.MaxMessage), Line: kit.Number(m[2])}
		d.frames = append(d.frames, pytestFrame{kit.Place{Location: at}, kit.Clip(m[3], kit.MaxMessage)})
	}
}

// failure names the test by the outermost function that is called like one.
func (d *pytestDeath) failure(project *kit.Locator) kit.Finding {
	if !d.innermostFirst {
		slices.Reverse(d.frames)
	}
	f := kit.TestFailure("", "")
	f.Message = d.message
	var test pytestFrame
	for _, frame := range d.frames {
		if f.Places = append(f.Places, frame.Place); strings.HasPrefix(frame.function, "test") {
			test = frame
		}
	}
	if test.function != "" {
		f.TestClass, f.TestName = pytestCase(kit.FromRoot(project, test.Path), result.TestFailed).Class, test.function
	}
	return f
}
