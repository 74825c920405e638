package capture

import (
	"io"
	"strings"
	"testing"
)

func TestAShortenedSecretIsHidden(t *testing.T) {
	r := NewRedactor([]string{"q7Lm2Vx9Rb4Tn8Kc3Wd6Hs1Jf5Gp0Zy"})
	for in, want := range map[string]string{
		"assert 'q7Lm2Vx9Rb4T...Hs1Jf5Gp0Zy' == 1": "assert '#' == 1",
		"key q7L...0Zy is wrong":                   "key # is wrong",
		"q7Lm2Vx9…":                                "#…",
		"but was:<...5Gp0Zy>":                      "but was:<...#>",
		"<...Rb4Tn8Kc3W[d]>":                       "<...#[d]>",
		"'q7Lm2Vx9'... 23 more characters":         "'#'... 23 more characters",
		"q7Lm********p0Zy":                         "#",
		"waiting... q7 is busy...y\n....":          "waiting... q7 is busy...y\n....",
	} {
		if got, want := r.Text(in), strings.ReplaceAll(want, "#", secretMarker); got != want {
			t.Errorf("%q became %q, want %q", in, got, want)
		}
	}
}

func TestASecretThatIsAWord(t *testing.T) {
	r := NewRedactor([]string{"test", "hunter2"})
	const in = "tests/test_login[test-xhunter2]"
	for _, c := range [][2]string{
		{r.Text(in), "#s/#_login[#-x#]"}, {r.Name(in), "tests/test_login[#-x#]"},
		{r.ForHash(in), "tests/test_login[test-x#]"},
	} {
		if want := strings.ReplaceAll(c[1], "#", secretMarker); c[0] != want {
			t.Errorf("got %q, want %q", c[0], want)
		}
	}
}

func TestASecretInUTF16IsHiddenAndAParserStillSeesIt(t *testing.T) {
	var shown, parsed strings.Builder
	w := NewWriter(&shown, NewRedactor([]string{"hunter2"}))
	w.Unredacted = &parsed
	_, _ = io.WriteString(w, "\xff\xfe"+strings.Join(strings.Split("as hunter2", ""), "\x00")+"\x00")
	if err := w.Close(); err != nil || shown.String() != "as "+secretMarker || parsed.String() != "as hunter2" {
		t.Errorf("showed %q and parsed %q: %v", shown.String(), parsed.String(), err)
	}
}

func TestWhatALogHidStaysHiddenWithoutItsName(t *testing.T) {
	r := NewRedactor(nil)
	w := NewWriter(io.Discard, r)
	_, _ = io.WriteString(w, "DB_PASSWORD=quince7\n"+keyBegin+"\n"+keyLine+"\n")
	if got := r.With(w).Text("quince7 " + keyLine); got != credentialMarker+" "+privateKeyMarker {
		t.Errorf("got %q", got)
	}
	if got := r.Text("quince7"); got != "quince7" {
		t.Errorf("With changed the redactor that it copied: got %q", got)
	}
}

func TestATranscriptGivesThePossibleOrders(t *testing.T) {
	var transcript Transcript
	for _, c := range []struct{ stream, text, want string }{
		{"out", "a", ""}, {"out", "b", ""}, {"err", "c", "abc cab "}, {"out", "d", "abcd "},
		{"out", strings.Repeat("x", 2*maxTranscript) + "\nlast", "last "},
	} {
		transcript.Add(c.stream, []byte(c.text))
		got := ""
		for _, order := range transcript.Orders() {
			got += string(order) + " "
		}
		if got != c.want {
			t.Errorf("after %.9q: got %.40q, want %q", c.text, got, c.want)
		}
	}
}

func TestASecretIsHiddenInTheEscapesOfTestRunners(t *testing.T) {
	r := NewRedactor([]string{`Zq8\p'ä"s#99`})
	for _, form := range []string{`Zq8\\p'\xe4"s#99`, `Zq8\\p\'\xc3\xa4"s#99`, `Zq8\\p'ä"s\#99`, `Zq8\\p'ä"s#99`} {
		if got := r.Text(form); got != secretMarker {
			t.Errorf("%s became %s", form, got)
		}
	}
}
