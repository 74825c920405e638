package capture

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"
)

func TestASecretInWrappedBase64IsHiddenWhereverTheLinesBreak(t *testing.T) {
	for _, secret := range []string{"hunter2!x", "Zx81KqLmN0pQrStUvWxYz0123456789abcdEFGHijklMNOPq9w8e7r6t5y4u3i2o1p"} {
		redactor := NewRedactor([]string{secret})
		for before := 30; before < 130; before++ {
			encoded := base64.StdEncoding.EncodeToString([]byte(strings.Repeat(" ", before) + secret + "   end of it"))
			var lines []string
			for line := range slices.Chunk([]byte(encoded), 76) {
				lines = append(lines, string(line))
			}
			core := encoded[(before*8+5)/6 : (before+len(secret))*8/6]
			for _, lineBreak := range []string{"\n", "\n    ", `\n`} {
				got := redactor.Text(strings.Join(lines, lineBreak))
				for at := range len(core) - 3 {
					if strings.Contains(got, core[at:at+4]) {
						t.Fatalf("after %d bytes, %q of the secret is left in:\n%s", before, core[at:at+4], got)
					}
				}
			}
		}
	}
}

func TestPartsOfASecret(t *testing.T) {
	redactor := NewRedactor([]string{
		"s3cr3t-Zx81KqLmN0pQrStUvWxYzq9w8e7r6t5y4u3i2o1p", "correct-horse-battery-staple",
		"postgres://shop:pw@localhost:5432/production",
	})
	for text, want := range map[string]string{
		"E     + t5y4u3i2o1p":           "E     + [REDACTED:secret]",
		"E     - t5y4u3i2o1!":           "E     - [REDACTED:secret]!",
		"E     - X3cr3t-Zx8":            "E     - X[REDACTED:secret]",
		"E     + tery-staple":           "E     + [REDACTED:secret]",
		"got LmN0pQrStU, want nothing":  "got [REDACTED:secret], want nothing",
		"production is not localhost:1": "production is not localhost:1",
	} {
		if got := redactor.Text(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
