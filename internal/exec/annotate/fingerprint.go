package annotate

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	"example.com/verify/result"
)

// Fingerprint gives each problem of a report a fingerprint: its [Identity], and
// which copy of that it is. A problem that was given its identity before it was redacted keeps that.
func Fingerprint(problems []result.Problem) {
	copies := map[string]int{}
	for i := range problems {
		id, _, _ := strings.Cut(problems[i].Fingerprint, ":")
		if id == "" {
			id = Identity(problems[i])
		}
		copies[id]++
		problems[i].Fingerprint = fmt.Sprintf("%s:%d", id, copies[id])
	}
}

var numbers = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`0x[0-9a-f]+|[0-9]+`) })

// folders matches the folders of an absolute path, which differ between checkouts and between runs.
var folders = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[\s"'(=\[]|file://)(?:[A-Za-z]:)?(?:[/\\][^\s/\\:"']+)+[/\\]`)
})

// Identity says what a problem is, leaving out where it is, so that it survives
// moved lines and renamed files. A failed test is known by its name, since its
// message may hold times and addresses, and a failure that no parser understood
// by the end of its output.
func Identity(p result.Problem) string {
	parts := []string{p.Stage, string(p.Kind), string(p.Severity), p.Rule, p.TestClass, p.TestName}
	if p.TestName == "" {
		message := p.Message
		if p.Category == result.CategoryCommand {
			message += "\n" + p.Detail
		}
		message = folders().ReplaceAllString(message, "$1")
		if p.Path != "" {
			message = strings.NewReplacer(p.Path, "", path.Base(p.Path), "").Replace(message)
		}
		parts = append(parts, numbers().ReplaceAllString(message, "0"), strings.Join(strings.Fields(p.SourceLine), " "))
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}
