package staging

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

func list(changes []Change) string {
	var words []string
	for _, c := range changes {
		word := string(c.Kind)[:1] + ":" + c.Path
		if c.Dir {
			word += "/"
		}
		if c.Same {
			word += "(same)"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestReadListsEachChange(t *testing.T) {
	needOverlay(t, "")
	const setup = "mkdir -p d/e; echo 1 > f; echo 2 > d/g; echo 3 > d/e/h; ln -s f l"
	for script, want := range map[string]string{
		"cat f d/g":                           "",
		"echo x > t; rm t":                    "",
		"echo 9 > f; echo x > d/e/new":        "a:d/e/new m:f",
		"echo 1 > f; touch d/g":               "m:d/g(same) m:f(same)",
		"chmod +x f; chmod 700 d":             "m:d/ m:f",
		"chmod 0 f; mkdir -m 0 n":             "m:f a:n/",
		"ln -sf f l":                          "m:l(same)",
		"ln -sf g l":                          "m:l",
		"mv f g":                              "d:f a:g",
		"rm -r d":                             "d:d/ d:d/e/ d:d/e/h d:d/g",
		"rm -r d; mkdir -p d/e; echo 2 > d/g": "d:d/e/h m:d/g(same)",
		"rm -r d/e; echo x > d/e":             "d:d/e/ a:d/e d:d/e/h",
		"rm f; mkdir f; touch f/x":            "d:f a:f/ a:f/x",
		"rm -r d/e; ln -s .. d/e":             "d:d/e/ a:d/e d:d/e/h",
		"mkfifo pipe; rm f; mkfifo f":         "d:f",
	} {
		if got := list(stage(t, "", setup, script).read(t).Changes); got != want {
			t.Errorf("%s:\n got %s\nwant %s", script, got, want)
		}
	}
}

func TestFSHoldsTheStagedFilesAndFollowsNoLink(t *testing.T) {
	needOverlay(t, "")
	files := stage(t, "", "touch gone old", "rm gone; mkdir d; echo x > d/f; mkfifo d/pipe").read(t).FS()
	must(t, fstest.TestFS(files, "d/f"))

	files = stage(t, "", "touch gone", "rm gone; mkdir d; echo x > d/f; chmod 0 d/f d; ln -s d dir; ln -s d/f file").read(t).FS()
	if data, err := fs.ReadFile(files, "d/f"); string(data) != "x\n" {
		t.Errorf("an unreadable file: %q, %v", data, err)
	}
	for _, name := range []string{"gone", "file", "dir/f", "../work"} {
		if _, err := files.Open(name); err == nil {
			t.Errorf("%s can be opened", name)
		}
	}
	if target, err := fs.ReadLink(files, "file"); target != "d/f" {
		t.Errorf("the link leads to %q, %v", target, err)
	}
}
