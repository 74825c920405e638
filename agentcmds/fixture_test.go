package agentcmds

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/verify/dsl"
	"example.com/verify/internal/catalogs"
	"example.com/verify/internal/testenv"
	"example.com/verify/result"
	"example.com/verify/verifiers/stacktest"
)

func write(t testing.TB, root, name, text string) {
	t.Helper()
	full := filepath.Join(root, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(full), 0o755), os.WriteFile(full, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}

// trappedProject has plain files, secret ones, and links to all that is out of bounds.
func trappedProject(t testing.TB) (root string) {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	root = filepath.Join(top, "project")
	for name := range strings.FieldsSeq(`../outside/file README.md src/main.py src/deep/util.py src/-rf src/.dot.py
		.env conf/notes.txt conf/private.txt .git/config sub/.GIT/config`) {
		write(t, root, name, "text\n")
	}
	links := map[string]string{"out": "../outside", "git": ".git", "env": ".env", "deep": "src/deep", "gone": "nowhere"}
	for link, target := range links {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			testenv.Missing(t, "no symbolic links: %v", err)
		}
	}
	return root
}

func trappedGuard(root string) *pathGuard {
	return newPathGuard(root, nil, nil, func() ([]string, error) { return []string{".env", "conf/private.txt"}, nil })
}

func loadHCL(t testing.TB, text string) *dsl.Config {
	t.Helper()
	config, err := dsl.Load([]dsl.Source{{Name: "verify.hcl", Text: []byte(text)}}, stacktest.Options(nil))
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func allCatalogs(t testing.TB) *dsl.Config {
	t.Helper()
	names, _ := fs.Glob(catalogs.FS(), "*.hcl")
	var text strings.Builder
	for _, name := range names {
		text.WriteString(`catalog "` + strings.TrimSuffix(name, ".hcl") + "\" {}\n")
	}
	for _, stack := range stacktest.Options(nil).Stacks {
		if stack.HasProfiles() {
			text.WriteString(`catalog "` + stack.Name + "\" {}\n")
		}
	}
	return loadHCL(t, text.String())
}

func codeOf(err error) result.Code {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.code
	}
	return ""
}
