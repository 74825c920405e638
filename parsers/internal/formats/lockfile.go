package formats

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// lockFile reads the line by which a package manager refuses a lock file that its manifest has outgrown.
type lockFile struct{ out *kit.Collector }

func newLockFile(out *kit.Collector) kit.LogParser { return lockFile{out} }

func (l lockFile) Line(text string) bool {
	if !strings.Contains(text, "lock") && !strings.HasPrefix(text, "diff current/go.") &&
		!strings.HasPrefix(text, "ERROR: Conflicting pins") {
		return false
	}
	for _, known := range []struct{ words, file, update string }{
		{"`npm ci` can only install packages when", "package-lock.json", "npm install"},
		{"pnpm-lock.yaml is not up to date", "pnpm-lock.yaml", "pnpm install"},
		{"Your lockfile needs to be updated", "yarn.lock", "yarn install"},
		{"The lockfile would have been modified by this install", "yarn.lock", "yarn install"},
		{"lockfile had changes, but lockfile is frozen", "bun.lock", "bun install"},
		{"The lockfile at `uv.lock` needs to be updated", "uv.lock", "uv lock"},
		{"changed significantly since poetry.lock", "poetry.lock", "poetry lock"},
		{"Pipfile.lock is out-of-date", "Pipfile.lock", "pipenv lock"},
		{"ERROR: Conflicting pins for", "Pipfile.lock", "pipenv lock"},
		{"but the lockfile can't be updated", "Gemfile.lock", "bundle install"},
		{"is not present in the lock file", "composer.lock", "composer update"},
		{"diff current/go.mod tidy/go.mod", "go.mod", "go mod tidy"},
		{"diff current/go.sum tidy/go.sum", "go.sum", "go mod tidy"},
	} {
		if strings.Contains(text, known.words) {
			l.out.Add(kit.Finding{Problem: result.Problem{
				Kind: "STALE_LOCK_FILE", Category: result.CategoryBuild, Location: result.Location{Path: known.file},
				Message: known.file + " is out of date; run `" + known.update + "` and keep the result",
			}})
			return true
		}
	}
	return false
}

func (lockFile) End() {}
