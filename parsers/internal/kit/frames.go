package kit

import (
	"slices"
	"strings"

	"example.com/verify/result"
)

// MaxFrames bounds the candidates of one finding.
const MaxFrames = 200

// FramesIn returns the places that a failure's text names, in any language,
// the innermost first.
func FramesIn(text string) []Place {
	var frames, python []Place
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if p, ok := PythonFrame(line); ok {
			python = append(python, p)
		} else if p, ok := anyFrame(line); ok && len(frames) < MaxFrames {
			frames = append(frames, p)
		}
	}
	slices.Reverse(python) // Python prints the innermost last
	return append(python[:min(len(python), MaxFrames)], frames...)
}

func anyFrame(line string) (Place, bool) {
	for _, read := range [...]func(string) (Place, bool){
		dotnetFrame, JVMFrame, JSFrame, rustFrame, goFrame, rubyFrame, phpFrame, LeadingFrame,
	} {
		if p, ok := read(line); ok {
			return p, true
		}
	}
	return Place{}, false
}

// JVMFrame reads "at app//shop.Cart.total(Cart.java:12)".
func JVMFrame(line string) (Place, bool) {
	call, ok := strings.CutPrefix(strings.TrimSpace(line), "at ")
	open := strings.LastIndexByte(call, '(')
	if !ok || open < 1 || call[open-1] == ' ' {
		return Place{}, false
	}
	inner, _, _ := strings.Cut(call[open+1:], ")")
	at, ok := Position(inner)
	method := call[strings.LastIndexByte(call[:open], '/')+1 : open]
	dot := strings.LastIndexByte(method, '.')
	if !ok || dot < 1 {
		return Place{}, false
	}
	return Place{Location: at, Class: method[:dot]}, true
}

// dotnetFrame reads "at Shop.Cart.Total() in /shop/Cart.cs:line 12", and Mono's "... [0x0] in /shop/Cart.cs:12".
func dotnetFrame(line string) (Place, bool) {
	_, rest, ok := strings.Cut(line, ") in ")
	if !ok {
		_, rest, ok = strings.Cut(line, "] in ")
	}
	if !ok || !strings.HasPrefix(line, "at ") {
		return Place{}, false
	}
	at, ok := Position(strings.Replace(rest, ":line ", ":", 1))
	return Place{Location: at}, ok
}

// rubyFrame reads "./cart.rb:12:in 'total'", which may follow "# " or "from ", and
// Minitest's "CartTest#test_total [test/cart_test.rb:12]:".
func rubyFrame(line string) (Place, bool) {
	text, _, ok := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(line, "# "), "from "), ":in ")
	if !ok {
		text, ok = strings.CutSuffix(LastPart(line, " ["), "]:")
	}
	at, placed := Position(text)
	return Place{Location: at}, ok && placed
}

// phpFrame reads "#0 /shop/Cart.php(12): Cart->total()".
func phpFrame(line string) (Place, bool) {
	before, after, ok := strings.Cut(line, ".php(")
	if !ok || !strings.HasPrefix(line, "#") {
		return Place{}, false
	}
	_, file, _ := strings.Cut(before, " ")
	digits, _, _ := strings.Cut(after, ")")
	return Place{Location: result.Location{Path: file + ".php", Line: Number(digits)}}, Number(digits) > 0
}

// PythonFrame reads `File "cart.py", line 12, in total` and pytest's
// "cart.py:12: in total" or "cart.py:12: ValueError".
func PythonFrame(line string) (Place, bool) {
	if rest, ok := strings.CutPrefix(strings.TrimSpace(line), `File "`); ok {
		file, rest, ok := strings.Cut(rest, `", line `)
		digits, _, _ := strings.Cut(rest, ",")
		return Place{Location: result.Location{Path: file, Line: Number(digits)}}, ok
	}
	if !strings.Contains(line, ".py:") {
		return Place{}, false
	}
	p, ok := LeadingFrame(line)
	return p, ok && strings.HasSuffix(p.Path, ".py")
}

// JSFrame reads "at total (cart.js:12:5)", "at cart.js:12:5" and Vitest's
// "❯ total cart.js:12:5". A Rust backtrace has the second form too.
func JSFrame(line string) (Place, bool) {
	line = strings.TrimSpace(line)
	rest, ok := strings.CutPrefix(line, "at ")
	if !ok {
		if rest, ok = strings.CutPrefix(line, "❯ "); !ok {
			return Place{}, false
		}
		if _, alias, ok := strings.Cut(rest, "[as "); ok { // "Cart.total [as sum] cart.js:12:5"
			rest = alias
		}
		if name, file, ok := strings.Cut(strings.TrimPrefix(rest, "new "), " "); ok && !strings.Contains(name, "/") {
			rest = file
		}
	}
	rest = strings.TrimPrefix(strings.TrimSuffix(rest, " {"), "async ")
	if inner, ok := strings.CutSuffix(rest, ")"); ok {
		_, rest, _ = strings.Cut(inner, " (")
	}
	at, ok := Position(rest)
	at.Path, _, _ = strings.Cut(at.Path, "?") // a module loaded with a query
	return Place{Location: at}, ok && !strings.HasPrefix(at.Path, "node:")
}

// goFrame reads the "/shop/cart.go:12 +0x1d" of a goroutine's stack, and testify's "Error Trace:".
func goFrame(line string) (Place, bool) {
	line = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "Error Trace:"))
	line, _, _ = strings.Cut(line, " +0x")
	at, ok := Position(line)
	return Place{Location: at}, ok && strings.HasSuffix(at.Path, ".go")
}

// rustFrame reads "thread 'x' panicked at src/cart.rs:12:5:", and the older
// form with the message before the place.
func rustFrame(line string) (Place, bool) {
	_, rest, ok := strings.Cut(line, " panicked at ")
	if !ok {
		return Place{}, false
	}
	if i := strings.LastIndex(rest, "', "); i >= 0 {
		rest = rest[i+len("', "):]
	}
	at, ok := Position(strings.TrimSuffix(strings.TrimSpace(rest), ":"))
	return Place{Location: at}, ok
}

// LeadingFrame reads a line that opens with its place, "cart_test.cc:12: Failure",
// as GoogleTest, Go's t.Error and C's assert print it.
func LeadingFrame(line string) (Place, bool) {
	head, _, _ := strings.Cut(strings.TrimSpace(line), ": ")
	at, ok := Position(strings.TrimSuffix(head, ":"))
	return Place{Location: at}, ok && strings.Contains(at.Path, ".")
}
