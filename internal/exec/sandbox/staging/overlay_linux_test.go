package staging

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"example.com/verify/internal/testenv"
)

const nobody = 65534

// TestAsOrdinaryUser runs the other tests again without root, for whom modes mean nothing.
func TestAsOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		return
	}
	dir := scratchIn(t, "")
	binary := filepath.Join(dir, "staging.test")
	self, err := os.Executable()
	must(t, err)
	info, err := os.Stat(self)
	must(t, err)
	must(t, copyFile(binary, self, info))
	must(t, os.Chmod(binary, 0o755))
	must(t, os.Chown(dir, nobody, nobody))
	cmd := exec.Command(binary)
	cmd.Dir = dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// A transaction is a project, and a script that ran over it in a real overlay.
type transaction struct {
	root, upper string
	since       time.Time
}

// stage builds a project with one script, and stages another. The layer is made in the folder layers, or beside the project.
func stage(t tb, layers, setup, script string) transaction {
	t.Helper()
	x := transaction{root: scratchIn(t, "")}
	shell(t, x.root, setup)
	var err error
	x.since, err = Now(x.root)
	must(t, err)
	scratch := scratchIn(t, layers)
	x.upper = filepath.Join(scratch, "upper")
	shell(t, scratch, fmt.Sprintf(`mkdir upper work
		mount -t overlay overlay -o userxattr,volatile,lowerdir=%[1]s,upperdir=upper,workdir=work %[1]s || exit 9
		cd %[1]s; %s`, x.root, script))
	return x
}

func (x transaction) read(t tb) *Layer {
	t.Helper()
	layer, err := Read(x.upper, x.root)
	must(t, err)
	return layer
}

// shell runs a script in namespaces of its own, where it may mount, and may ignore the modes of our files.
func shell(t tb, dir, script string) {
	t.Helper()
	cmd := exec.Command("unshare", "-Urm", "sh", "-ec", "umask 022; "+script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// needOverlay ends the test unless an overlay can have its upper folder in layers.
func needOverlay(t testing.TB, layers string) {
	t.Helper()
	testenv.NeedPrograms(t, "unshare", "mount")
	cmd := exec.Command("unshare", "-Urm", "sh", "-ec", `mkdir l u w l/d
		mount -t overlay overlay -o userxattr,volatile,lowerdir=l,upperdir=u,workdir=w l; rmdir l/d; mkdir l/d`)
	cmd.Dir = scratchIn(t, layers)
	if out, err := cmd.CombinedOutput(); err != nil {
		testenv.Missing(t, "no overlay in a user namespace: %v: %s", err, out)
	}
}

// onEachFileSystem runs a test with the layer beside the project, and on another file system.
func onEachFileSystem(t *testing.T, test func(t *testing.T, layers string)) {
	for name, layers := range map[string]string{"by rename": "", "by copy": "/dev/shm"} {
		t.Run(name, func(t *testing.T) {
			needOverlay(t, layers)
			test(t, layers)
		})
	}
}

func TestCopyKeepsModesTimesAndLinks(t *testing.T) {
	needOverlay(t, "")
	src, outside := scratchIn(t, ""), scratchIn(t, "")
	shell(t, src, `mkdir -p ro/deep left; echo a > ro/deep/a; echo x > run; chmod 755 run; chmod 444 ro/deep/a; echo l > left/l
		echo o > `+outside+`/o; ln -s `+outside+` out; ln -s nowhere dangling; mkfifo pipe
		touch -h -d @1000 run ro/deep/a ro/deep out; chmod 555 ro/deep ro`)
	dst := filepath.Join(src, "copy")
	must(t, Copy(dst, src, func(name string) bool { return name == "left" }))
	want := map[string]string{
		"ro": "dr-xr-xr-x", "ro/deep": "dr-xr-xr-x", "ro/deep/a": "-r--r--r-- a @1000", "run": "-rwxr-xr-x x @1000",
		"out": "-> " + outside + " @1000", "dangling": "-> nowhere",
	}
	if diff := cmp.Diff(want, describe(t, dst)); diff != "" {
		t.Error(diff)
	}
}

// describe tells all that matters of each path in a tree. It opens up what it cannot read.
func describe(t tb, root string) map[string]string {
	t.Helper()
	tree, firstName := map[string]string{}, map[uint64]string{}
	inodes := map[uint64]fs.FileInfo{}
	must(t, filepath.WalkDir(root, func(full string, entry fs.DirEntry, err error) error {
		if err != nil || full == root {
			return err
		}
		name := strings.TrimPrefix(full, root+"/")
		info, err := entry.Info()
		must(t, err)
		number := inodeOf(info).number
		if inodes[number] == nil {
			inodes[number], firstName[number] = info, name
		}
		if !isSpecial(info) {
			tree[name] = describeFile(t, full, inodes[number])
		}
		if firstName[number] != name && info.Mode().IsRegular() {
			tree[name] += " = " + firstName[number]
		}
		return nil
	}))
	return tree
}

func describeFile(t tb, name string, info fs.FileInfo) string {
	text := info.Mode().String()
	if isLink(info) {
		target, err := os.Readlink(name)
		must(t, err)
		text = "-> " + target
	} else {
		must(t, os.Chmod(name, 0o700))
	}
	if info.Mode().IsRegular() {
		data, err := os.ReadFile(name)
		must(t, err)
		text += " " + strings.TrimSpace(string(data))
	}
	if seconds := info.ModTime().Unix(); seconds < 1e6 && !info.IsDir() {
		text += fmt.Sprint(" @", seconds)
	}
	attributes := make([]byte, 4096)
	if n, _ := unix.Llistxattr(name, attributes); n > 0 && strings.Contains(string(attributes), "overlay") {
		text += " with the overlay's attributes"
	}
	return text
}
