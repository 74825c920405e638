package verifiers_test

import (
	"strings"
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestALockFileThatCIComparesMustBeUpToDate(t *testing.T) {
	node := stacktest.Files{"package.json": `{"scripts": {"test": "node --test"}, "dependencies": {"ms": "2"}}`}
	for lock, c := range map[string]struct {
		files               stacktest.Files
		job, stage, refuses string
	}{
		"Cargo.lock": {
			stacktest.Files{"Cargo.toml": "[package]\nname = 'shop'", "src/lib.rs": ""},
			"cargo test", "cargo-fetch", "--locked",
		},
		"package-lock.json": {node, "npm install\nnpm test", "node-fetch", "npm ci"},
		"yarn.lock":         {node, "yarn\nyarn test", "node-fetch", "--frozen-lockfile"},
		"bun.lock":          {node, "bun install\nbun run test", "node-fetch", "--frozen-lockfile"},
		"uv.lock": {
			stacktest.Files{"pyproject.toml": "[project]\nname = 'shop'", "test_cart.py": ""},
			"uv run pytest", "python-fetch", "--locked",
		},
	} {
		for question, want := range map[string]bool{
			"":                     false,
			"git diff --exit-code": true,
			"git --no-pager diff --exit-code HEAD -- " + lock: true,
			"git diff-index --quiet HEAD":                     true,
			`test -z "$(git status --porcelain)"`:             true,
			"git status --short":                              false,
			"git diff --exit-code README.md":                  false,
			"git diff --exit-code -- . ':!" + lock + "'":      false,
		} {
			got := c.files.With(lock, "").WithCI(c.job+"\n"+question).Command(t, c.stage)
			if strings.Contains(got, c.refuses) != want {
				t.Errorf("with %s and %q, the fetch is %q", lock, question, got)
			}
		}
	}
}

func TestAnInstallThatNeedsAnAbsentLockFileFailsAsInCI(t *testing.T) {
	project := stacktest.Files{"package.json": `{"scripts": {"test": "node --test"}}`}
	for job, want := range map[string]string{
		"npm ci":                         "npm ci",
		"pnpm install --frozen-lockfile": "--frozen-lockfile",
		"pnpm install":                   "--no-lockfile",
	} {
		if got := project.WithCI(job).Command(t, "node-fetch"); !strings.Contains(got, want) {
			t.Errorf("after %q, the fetch is %q", job, got)
		}
	}
}

func TestALockFileThatItsJobUpdatesFirstMayBeStale(t *testing.T) {
	files := stacktest.Files{"pyproject.toml": "[project]\nname = 'shop'", "test_cart.py": "", "uv.lock": ""}
	const strict = "UV_LOCKED=1 uv run pytest"
	for job, want := range map[string]bool{strict: true, "uv sync\n" + strict: false} {
		if got := files.WithCI(job).Command(t, "python-fetch"); strings.Contains(got, "--locked") != want {
			t.Errorf("after %q, the fetch is %q", job, got)
		}
	}
}
