package capture

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"example.com/verify/internal/testenv"
)

func TestPreviewCutsAtLines(t *testing.T) {
	p := NewPreview(80)
	for i := range 100 {
		fmt.Fprintf(p, "line %02d\n", i)
	}
	want := "line 00\nline 01\n[... 752 bytes left out ...]\nline 96\nline 97\nline 98\nline 99\n"
	if got := p.String(); got != want || !p.Truncated() {
		t.Errorf("got %q, want %q", got, want)
	}
	for lines, want := range map[int]string{0: "", 2: "line 98\nline 99"} {
		if got := p.Tail(lines); got != want {
			t.Errorf("Tail(%d) = %q, want %q", lines, got, want)
		}
	}
}

func TestPreviewIsBoundedAndAccountsForEveryByte(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("ab\né日🎉")), 0, 300, -1).Draw(t, "text")
		size := rapid.IntRange(0, 200).Draw(t, "size")
		p := NewPreview(size)
		for piece := range slices.Chunk([]byte(text), rapid.IntRange(1, 500).Draw(t, "piece")) {
			_, _ = p.Write(piece)
		}
		got := p.String()
		if len(got) > size || !utf8.ValidString(got) || p.Truncated() != (got != text) {
			t.Fatalf("got %q, truncated: %v", got, p.Truncated())
		}
		if tail := p.Tail(3); !strings.HasSuffix(strings.TrimRight(text, "\n"), tail) ||
			strings.Count(tail, "\n") > 2 || !utf8.ValidString(tail) {
			t.Fatalf("the tail is %q", tail)
		}
		if head, rest, cut := strings.Cut(got, "[... "); cut {
			count, tail, _ := strings.Cut(rest, " bytes left out ...]\n")
			shown := strings.TrimSuffix(text, tail)
			if !strings.HasPrefix(text, head) {
				head = strings.TrimSuffix(head, "\n")
			}
			left := len(shown) - len(head)
			if !strings.HasPrefix(text, head) || !strings.HasSuffix(text, tail) ||
				count != fmt.Sprint(left) && count != fmt.Sprint(left+1) {
				t.Fatalf("got %q", got)
			}
		}
	})
}
