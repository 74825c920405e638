package maven

import (
	"strings"
	"testing"

	"example.com/verify/internal/toolneeds"
)

func TestNoFileLocksInARepositoryThatIsReadOnly(t *testing.T) {
	for _, writable := range []bool{true, false} {
		vars := adapt(
			toolneeds.Sandbox{
				Getenv:   func(string) string { return "" },
				MayWrite: func(string) bool { return writable },
			},
		)
		if local := len(vars) == 1 && strings.Contains(vars[0].Value, "rwlock-local"); local == writable {
			t.Errorf("writable is %t, and the variables are %v", writable, vars)
		}
	}
}
