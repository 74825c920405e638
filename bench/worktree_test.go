//go:build linux

package bench

import "testing"

// raceInNewWorktrees verifies a commit once. Then it races verify against a command by hand, each
// time in a worktree that neither has seen. It fails if verify runs any stage there.
func raceInNewWorktrees(f field, byHand string) {
	f.commit().command("verify run").run()
	// The path is new each time, and a link leads to the latest.
	links := f.TempDir()
	latest := links + "/latest"
	add := `dir=$(mktemp -d -p '` + links + `') && ` +
		`git worktree add -q -b "w$$" "$dir" && ln -sfn "$dir" '` + latest + `'`
	f.shell(add + ` && '` + f.verify + `' -C '` + latest + `' run --format json >"$dir.json" && ` +
		`grep -q '"cached": true' "$dir.json" && ! grep '"cached": false' "$dir.json"`)
	race(
		f.command("verify -C "+latest+" run").after(add),
		f.script("hand", "cd -P '"+latest+"' && "+byHand).after(add),
	)
}

func BenchmarkNewWorktreeGoExample(b *testing.B) {
	f := newField(b, 0)
	f.write("go.mod", "module example.com/shop\n\ngo 1.22\n")
	f.write("cmd/shop/main.go", "package main\n\nfunc main() {}\n")
	f.write("price/price.go", "package price\n\nfunc Total() int { return 1 }\n")
	f.write("price/price_test.go", `package price

import "testing"

func TestTotal(t *testing.T) {
	if Total() != 1 {
		t.Fail()
	}
}
`)
	raceInNewWorktrees(f, "go vet ./... && go test ./...")
}

func BenchmarkNewWorktreePythonExample(b *testing.B) {
	f := newField(b, 0)
	f.write("pyproject.toml", "[project]\nname = \"shop\"\nversion = \"1\"\n\n[tool.pytest.ini_options]\n")
	f.write("requirements.txt", "pytest\n")
	f.write(".gitignore", ".venv\n__pycache__\n")
	f.write("tests/test_price.py", "def test_total():\n    assert 1 + 1 == 2\n")
	raceInNewWorktrees(f, "python3 -m venv .venv && .venv/bin/pip install -qr requirements.txt && .venv/bin/pytest")
}

func BenchmarkNewWorktreeNodeExample(b *testing.B) {
	f := newField(b, 0)
	f.write("package.json", `{"name": "shop", "scripts": {"test": "node --test"},
  "dependencies": {"is-number": "7.0.0"}}`)
	f.write(".gitignore", "node_modules\n")
	f.write("test/price.test.js", `require("node:test")("total", () => require("assert")(require("is-number")(1)))`)
	f.shell("npm install --package-lock-only --no-audit")
	raceInNewWorktrees(f, "npm ci --no-audit && npm test")
}
