package capture

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"example.com/verify/internal/testenv"
)

// fragments are the makings of awkward input.
func fragments() []string {
	return slices.Concat(keyLines, []string{
		"\n", "\n", "\r", "\b", " ", "\x1b", "[", "]", "]]>", "31m", "\x1b[0m", "\x1b]8;;", "\a", "\\", "\"", "'",
		"<", ">", "&", ",", ":", "=", "@", "/",
		"é", "\xe2\x80", "\xae", "\ufeff", "\x00", "n", "TOKEN=", "password", "token", "://", "Authorization: Basic ",
		"abc123", "\t",
		github, jwt, random, leased, leased[:6], leased[6:], "...", "\xff\xfe", "e\x00r\x00r\x00:\x00", "\n\x00",
	})
}

func texts(extra ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(append(fragments(), extra...)), 0, 30), func(s []string) string {
		return strings.Join(s, "")
	})
}

func inPieces(r *Redactor, text string, sizes ...int) string {
	var out strings.Builder
	w := NewWriter(&out, r)
	for i := 0; text != ""; i++ {
		n := min(len(text), sizes[i%len(sizes)])
		_, _ = w.Write([]byte(text[:n]))
		text = text[n:]
	}
	_ = w.Close()
	return out.String()
}

func TestOutputDoesNotDependOnHowInputIsSplit(t *testing.T) {
	r := NewRedactor([]string{leased})
	input := texts(strings.Repeat("x", pieceSize-9), strings.Repeat("y ", minReach/2-3))
	testenv.Check(t, func(t *rapid.T) {
		text := input.Draw(t, "text")
		sizes := rapid.SliceOfN(rapid.SampledFrom([]int{1, 2, 3, 7, 50, 4096, pieceSize + 1}), 1, 4).Draw(t, "sizes")
		if inPieces(r, text, sizes...) != inPieces(r, text, len(text)) {
			t.Fatal("the outputs differ")
		}
	})
}

func TestJSONAndXMLStayWellFormed(t *testing.T) {
	r := NewRedactor([]string{leased})
	checkWellFormed(t, r, "", random+`\`)
	checkWellFormed(t, r, "A_TOKEN="+random+`\`, "")
	testenv.Check(t, func(t *rapid.T) { checkWellFormed(t, r, texts().Draw(t, "a"), texts().Draw(t, "b")) })
}

func checkWellFormed(t interface{ Fatalf(string, ...any) }, r *Redactor, a, b string) {
	type record struct {
		A     string `xml:"a,attr"`
		Token string `xml:"token,attr"`
		B     string
		C     string `xml:",cdata"`
		End   int
	}
	in, out := record{a, b, a, r.Text(b), 7}, record{}
	line, _ := json.Marshal(in)
	if got := r.Text(string(line)); json.Unmarshal([]byte(got), &out) != nil || out.End != in.End {
		t.Fatalf("%s\nbecame\n%s", line, got)
	}
	out = record{}
	element, _ := xml.Marshal(in)
	if got := r.Text(string(element)); xml.Unmarshal([]byte(got), &out) != nil || out.End != in.End {
		t.Fatalf("%s\nbecame\n%s", element, got)
	}
}

func FuzzWriter(f *testing.F) {
	for _, seed := range slices.Concat(redacting, harmless, []string{
		strings.Join(fragments(), ""), strings.Join(keyLines, "\n"),
	}) {
		f.Add(unmarked(seed), uint8(len(seed)))
	}
	r := NewRedactor([]string{leased})
	f.Fuzz(func(t *testing.T, text string, split uint8) {
		got := inPieces(r, text, len(text))
		if inPieces(r, text, int(split)+1) != got {
			t.Fatal("the output depends on the split")
		}
		if !utf8.ValidString(got) || strings.ContainsAny(got, "\x1b\r\b\x00\u202e") || strings.Contains(got, leased) {
			t.Fatalf("unsafe output: %q", got)
		}
		cut := min(int(split), len(text))
		checkWellFormed(t, r, text[:cut], text[cut:])
	})
}

func TestALongLinePassesWholeAndItsSecretsDoNot(t *testing.T) {
	r := NewRedactor([]string{leased})
	const times = 6000
	for pad := range 12 {
		filler := strings.Repeat("é", pad)
		got := r.Text(strings.Repeat(filler+" "+github+" A_TOKEN=abcdef "+leased, times))
		if got != strings.Repeat(filler+" "+tokenMarker+" A_TOKEN="+credentialMarker+" "+secretMarker, times) {
			t.Fatalf("wrong with a filler of %d", pad)
		}
	}
}

func TestMemoryDoesNotGrowWithALine(t *testing.T) {
	for _, unit := range []string{"x", "A_TOKEN=", "\x1b]", "\x1b[1;", keyBegin + keyLine} {
		chunk := bytes.Repeat([]byte(unit), 1<<20/len(unit))
		w := NewWriter(io.Discard, NewRedactor(nil))
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		for range 8 {
			_, _ = w.Write(chunk)
		}
		runtime.GC()
		runtime.ReadMemStats(&after)
		if grown := int64(after.HeapAlloc) - int64(before.HeapAlloc); grown > 2<<20 {
			t.Errorf("%.20q: holds %d bytes", unit, grown)
		}
		runtime.KeepAlive(w)
		runtime.KeepAlive(chunk)
	}
}

func TestALineIsPassedOnWhenItEnds(t *testing.T) {
	var out strings.Builder
	_, _ = NewWriter(&out, NewRedactor([]string{leased})).Write([]byte("ready\nand"))
	if out.String() != "ready\n" {
		t.Errorf("got %q", out.String())
	}
}

func TestAFailedDestinationIsReported(t *testing.T) {
	reader, dst := io.Pipe()
	reader.Close()
	w := NewWriter(dst, NewRedactor(nil))
	if _, err := w.Write([]byte("a\n")); !errors.Is(err, io.ErrClosedPipe) || !errors.Is(w.Close(), io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkWriter(b *testing.B) {
	maven := `[INFO] Running com.acme.orders.OrderServiceTest
[INFO] Downloaded from central: https://registry.example/maven2/org/acme/core/1.4/core-1.4.jar (412 kB at 3.1 MB/s)
12:04:05.123 [main] DEBUG org.hibernate.SQL - select o.id, o.total from orders o where o.customer_id=?
	at org.junit.platform.engine.support.hierarchical.NodeTestTask.executeRecursively(NodeTestTask.java:151)
[INFO] Tests run: 12, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.081 s -- in com.acme.orders.OrderServiceTest
[INFO] ------------------------------------------------------------------------
`
	for _, c := range []struct{ name, unit string }{
		{"maven", maven},
		{"colour", strings.ReplaceAll(maven, "INFO", "\x1b[1;34mINFO\x1b[m")},
		{"not ASCII", "  ✓ 注文を作成する (3 ms)\n"},
		{"one line", "x"},
		{"secrets", "API_TOKEN=" + github + "\n"},
		{"near misses", "token=token(eyJ-AKIA://"},
	} {
		chunk := []byte(strings.Repeat(c.unit, 32<<10/len(c.unit)))
		b.Run(c.name, func(b *testing.B) {
			w := NewWriter(io.Discard, NewRedactor([]string{leased}))
			b.SetBytes(int64(len(chunk)))
			for b.Loop() {
				_, _ = w.Write(chunk)
			}
		})
	}
}

func BenchmarkNewRedactor(b *testing.B) {
	for b.Loop() {
		NewRedactor(nil)
	}
}

func ExampleRedactor_Text() {
	fmt.Println(NewRedactor(nil).Text("\x1b[31mDB_PASSWORD=" + "hunter2\x1b[0m tokens=5"))
	// Output: DB_PASSWORD=[REDACTED:credential] tokens=5
}
