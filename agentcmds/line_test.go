package agentcmds

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/verify/internal/testenv"
	"example.com/verify/result"
)

func TestShellSyntaxIsRefusedByName(t *testing.T) {
	for line, name := range map[string]string{
		"ls | wc": "pipe", "ls |& wc": "pipe", "ls; ls": "chain", "ls && ls": "chain", "ls\nls": "chain",
		"ls > x": "redirect", "ls 2>&1": "redirect", "cat <<<x": "redirect", "ls &": "background",
		"ls $(id)": "substitution", "ls `id`": "substitution", `ls "a$(id)"`: "substitution",
		"cat <(ls)": "substitution", "ls $((1))": "substitution",
		"ls $HOME": "variable", `ls "${HOME}"`: "variable", "A=1 ls": "variable", "(ls)": "subshell",
		"! ls":  "compound",
		"ls 'a": "cannot be read", " # nothing": "empty", "l\x00s": "NUL",
	} {
		_, err := parseLine(line)
		if codeOf(err) != result.CodeCommandRejected || !strings.Contains(err.Error(), name) {
			t.Errorf("%q gives %v, want a refusal that says %q", line, err, name)
		}
	}
}

func TestQuotes(t *testing.T) {
	words, err := parseLine(`rg 'a|b' "\d \"x\" \$y end$" a\ b '*'x* "" ` + "\r\n")
	want := []word{
		{text: "rg"}, {text: "a|b"}, {text: `\d "x" $y end$`}, {text: "a b"}, {text: "*x*", glob: `\*x*`}, {},
	}
	if !slices.Equal(words, want) {
		t.Errorf("got %q, %v; want %q", words, err, want)
	}
}

func checkQuotedWordsComeBack(t interface{ Fatalf(string, ...any) }, args []string) {
	line := "tool"
	for _, arg := range args {
		line += " '" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	if words, err := parseLine(line); err != nil || !slices.Equal(words[1:], literalWords(args)) {
		t.Fatalf("%s gives %q, %v", line, words, err)
	}
}

func TestQuotedWordsComeBack(t *testing.T) {
	arg := rapid.StringOf(rapid.RuneFrom([]rune("a é'\"\\$`|&;<>(){}*?[]#~!=")))
	testenv.Check(t, func(t *rapid.T) { checkQuotedWordsComeBack(t, rapid.SliceOfN(arg, 0, 5).Draw(t, "args")) })
}

func FuzzLine(f *testing.F) {
	for _, seed := range []string{
		`git log -5`, `rg "a\"b" 'c d' e\ f`, `ls {a,b}* $(x)`, `a=(`, `> x`, `"" \`, strings.Repeat("(", maxText),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		words, err := parseLine(line)
		switch {
		case err != nil && codeOf(err) != result.CodeCommandRejected, err == nil && len(words) == 0:
			t.Fatalf("%q gives %q, %v", line, words, err)
		case err == nil && isPlainText(line):
			checkQuotedWordsComeBack(t, textsOf(words))
		}
	})
}
