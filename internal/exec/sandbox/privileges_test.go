//go:build linux

package sandbox

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// trySyscalls makes calls that do nothing, and prints what each answers.
func trySyscalls() {
	for name, call := range map[string][3]uintptr{
		"io_uring": {unix.SYS_IO_URING_SETUP},
		"keyctl":   {unix.SYS_KEYCTL, 9999},
		"mount":    {unix.SYS_MOUNT},
		"tiocsti":  {unix.SYS_IOCTL, 0, unix.TIOCSTI},
		"vsock":    {unix.SYS_SOCKET, unix.AF_VSOCK, 9999},
	} {
		_, _, errno := unix.Syscall(call[0], call[1], call[2], 0)
		fmt.Printf("%s=%s\n", name, unix.ErrnoName(errno))
	}
}

func TestNoPrivileges(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		contains(
			t,
			m.passes("cat /proc/self/status; id -u").output,
			"CapPrm:\t0000000000000000",
			"CapEff:\t0000000000000000",
			"CapAmb:\t0000000000000000",
			"NoNewPrivs:\t1",
			"Seccomp:\t2",
			fmt.Sprintf("\n%d\n", os.Geteuid()),
		)
		refusals := []string{"io_uring=ENOSYS", "keyctl=EPERM", "mount=EPERM", "tiocsti=EPERM", "vsock=EPERM"}
		contains(t, m.passes("$PLAY syscalls").output, refusals...)
		lacks(t, m.unconfined().passes("$PLAY syscalls").output, "mount=EPERM", "tiocsti=EPERM")
		m.denies(fmt.Sprintf("head -c 1 /proc/%d/environ >/dev/null", os.Getpid()))
		if o := m.run("head -c 1 /proc/$PPID/environ"); o.Code == 0 {
			t.Error("the helper's memory is open to the command")
		}
		if m.level == namespaces || landlockABI() >= abiScopes {
			m.denies(fmt.Sprintf("kill -0 %d", os.Getpid()))
		}
	})
}

func TestRootIsNotTheSystemsOwner(t *testing.T) {
	if os.Geteuid() != 0 || !exists("/etc/shadow") {
		t.Skip("only root could read /etc/shadow")
	}
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		// The system's files are not ours, so the controls only ask about them.
		m.unconfined().passes("test -r /etc/shadow")
		contains(t, m.run(": </etc/shadow").output, "Permission denied")
		m.passes("grep -q root /etc/passwd")
		if m.level == namespaces {
			m.denies("test -w /etc/passwd")
			m.passes("test ! -w /proc/sys/kernel/core_pattern")
		}
	})
}

func TestARefusalOfRootIsExplained(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		hint := m.run("echo 'initdb: error: cannot be run as root'; false").hint
		if got, want := strings.Contains(hint, "as another user"), os.Geteuid() == 0; got != want {
			t.Errorf("the hint is %q", hint)
		}
	})
}

func TestAnArchiveOfAnotherUsersUnpacksWithItsModes(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		o := m.passes("set -e; touch run; chmod 755 run; tar --owner=4242 --group=4242 -cf a.tar run; rm run; " +
			"tar -xf a.tar; stat -c '%u %a' run")
		contains(t, o.output, fmt.Sprintf("%d 7", os.Geteuid()))
		if m.run("chown $(id -u) absent").Code == 0 {
			t.Error("a file that does not exist was given to its own user")
		}
	})
}

func TestRootInAnotherUsersCheckout(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can write in another user's checkout")
	}
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		must(t, os.Chown(m.write("source", "old\n"), ordinaryID, ordinaryID))
		must(t, os.Chown(m.root, ordinaryID, ordinaryID))
		o := m.passes("echo new >>source; mkdir out; stat -c %u . source")
		contains(t, o.output, fmt.Sprintf("%d\n%[1]d\n", ordinaryID))
		if !slices.Contains(o.Sandbox.Unenforced, "capabilities") {
			t.Errorf("unenforced = %q", o.Sandbox.Unenforced)
		}
	})
}

// inTree makes the project a build tree, which stands for a folder beside it.
func (m *machine) inTree(s *Spec) {
	s.Tree = &Tree{Dir: m.root, Top: m.root, Project: m.root + "-original", ProjectTop: m.root + "-original"}
}
