package jvm

import (
	"cmp"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// A Throwable gathers a JVM exception as it is printed: a message, frames, and causes.
type Throwable struct {
	message   kit.Excerpt
	rootCause string
	frames    []kit.Place
	// shown is the trace without the frames of the JDK and of test frameworks.
	shown            kit.Excerpt
	inTrace, inCause bool
}

// Add takes the next line, and reports false if the trace ended before it.
func (t *Throwable) Add(line string) bool {
	text := strings.TrimSpace(line)
	switch call, isFrame := strings.CutPrefix(text, "at "); {
	case isFrame && strings.Contains(call, "("):
		t.inTrace = true
		if frameworkCall(call) {
			return true
		}
		if p, ok := kit.JVMFrame(text); ok && len(t.frames) < kit.MaxFrames {
			t.frames = append(t.frames, p)
		}
	case strings.HasPrefix(text, "... "):
		return true
	case strings.HasPrefix(text, "Caused by:"):
		t.rootCause, t.inTrace, t.inCause = strings.TrimSpace(text[len("Caused by:"):]), false, true
	case t.inCause && t.rootCause == "": // Gradle puts the cause on the next line
		t.rootCause = text
	case !t.inCause && !t.inTrace:
		t.message.Add(text)
	case t.inTrace && !kit.Indented(line):
		return false
	}
	t.shown.Add(line)
	return true
}

func frameworkCall(call string) bool {
	call, _, _ = strings.Cut(call, "(")
	return kit.HasAnyPrefix(call[strings.LastIndexByte(call, '/')+1:], "java.", "jdk.", "sun.", "junit.", "org.junit.",
		"org.testng.",
		"org.hamcrest.", "org.assertj.core.", "org.apache.maven.surefire.", "org.gradle.", "worker.org.gradle.",
		"kotlin.")
}

// Describe gives f the exception's words and places.
func (t *Throwable) Describe(f *kit.Finding) {
	message := t.message.String()
	f.Message, f.Detail, f.Places = kit.Squeeze(message), t.shown.String(), t.frames
	if t.rootCause != "" && !strings.Contains(f.Message, t.rootCause) {
		f.Message = kit.Clip(f.Message, kit.MaxMessage/2) + "; caused by " + t.rootCause
	}
	f.Expected, f.Actual = kit.Compared(message)
}

// DeclaredTest finds a test's method in its file, for a failure whose stack never enters the project.
func DeclaredTest(project *kit.Locator, file, name string) result.Location {
	method := name[strings.LastIndex(name, " > ")+1:]
	if end := strings.IndexAny(method, "([{"); end >= 0 {
		method = method[:end]
	}
	at := result.Location{Path: file}
	if method = strings.TrimPrefix(method, "> "); method != "" && file != "" {
		source := project.Source(file)
		at.Line = cmp.Or(kit.LineOf(source, "void "+method+"("), kit.LineOf(source, "fun "+method+"("),
			kit.LineOf(source, "fun `"+method+"`"))
	}
	return at
}
