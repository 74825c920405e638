package node

import (
	"testing"

	"example.com/verify/internal/toolneeds"
	"example.com/verify/result"
)

// The lines are those of pnpm 10 and 11.
func TestPnpmBlamesTheRegistry(t *testing.T) {
	const (
		locked   = "Lockfile is up to date, resolution step is skipped\n"
		checked  = "✗ Lockfile failed supply-chain policy check (1 entry in 557ms)\n"
		notFound = "[ERR_PNPM_FETCH_404] GET http://registry.example/left: Not Found - 404\n"
	)
	for output, want := range map[string]bool{
		locked + notFound:  true,
		checked + notFound: true,
		notFound:           false, // The manifest may name a package that does not exist.
		locked + checked:   false,
		"[ERR_PNPM_FETCH_403] GET http://registry.example/left: Forbidden - 403":                              true,
		" ERR_PNPM_FETCH_500  GET http://registry.example/left/-/left-1.0.0.tgz: Internal Server Error - 500": true,
	} {
		if got := toolneeds.Unreachable([]toolneeds.Tool{sandboxNeeds()}, output) != ""; got != want {
			t.Errorf("%q blames the registry: %v, want %v", output, got, want)
		}
	}
}

func TestOnlyNodesOwnWordsForAGlobBlameItsVersion(t *testing.T) {
	for output, want := range map[string]bool{
		"Could not find '/home/dev/shop/test/**/*.test.js'": true,
		"Could not find '/home/dev/shop/test/a.test.js'":    false,
		"> prettier --check 'src/**/*.ts'":                  false,
		"diff: missing operand after 'out/*.ts'":            false,
	} {
		if got := toolneeds.TooOld([]toolneeds.Tool{sandboxNeeds()}, output) != ""; got != want {
			t.Errorf("%q blames the toolchain: %v, want %v", output, got, want)
		}
	}
}

func TestOnlyADownloadThatIsDeniedIsNotTriedAgain(t *testing.T) {
	for _, c := range []struct {
		sandbox toolneeds.Sandbox
		want    int
	}{
		{toolneeds.Sandbox{Level: result.LevelLandlock}, 1},
		{toolneeds.Sandbox{Level: result.LevelLandlock, HasNetwork: true}, 0},
		{toolneeds.Sandbox{Level: result.LevelNone}, 0},
	} {
		if got := withoutRetries(c.sandbox); len(got) != c.want {
			t.Errorf("at %s, with network %t, the variables are %v", c.sandbox.Level, c.sandbox.HasNetwork, got)
		}
	}
}
