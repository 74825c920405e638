package kit

import "testing"

func TestALongFrameKeepsTheLinesAboveItsFailure(t *testing.T) {
	const (
		arguments = "cart = []\n\n"
		start     = "    def total(cart):\n        \"\"\"Adds up.\"\"\"\n\n"
		end       = "        a = 1\n        b = 2\n    \n        c = 3\n>       raise Empty\nE       Empty\n"
	)
	for text, want := range map[string]string{
		arguments + start + end:                     arguments + "    ...\n" + end,
		arguments + end:                             arguments + end,
		start + start + ">   a quote, and no error": start + start + ">   a quote, and no error",
	} {
		if got := BriefPytestFrames(text); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
