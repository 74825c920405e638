package jvm

import (
	"strings"

	"example.com/verify/result"
	"example.com/verify/verifiers/kit"
)

var className = kit.LazyRegexp(`^\w+(\.\w+)*$`)

// OuterClass returns the top-level class of a test, or "" if its report gives a display name in place of that.
func OuterClass(t result.TestCase) string {
	outer, _, _ := strings.Cut(t.Class, "$")
	if !className().MatchString(outer) {
		return ""
	}
	return outer
}
