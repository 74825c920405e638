package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"example.com/verify/internal/exec/sandbox/helper"
	"example.com/verify/internal/glob"
)

const (
	readRights  = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	writeRights = readRights | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE |
		unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE | unix.LANDLOCK_ACCESS_FS_MAKE_DIR |
		unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO
	deviceRights = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

func landlockABI() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

func confineByLandlock(j *job, abi int) error {
	if abi == 0 {
		return errors.New("this kernel has no Landlock")
	} else if abi < abiTruncate {
		return fmt.Errorf("this kernel's Landlock is version %d, and %d is needed", abi, abiTruncate)
	}
	v := newView(j)
	own, err := v.moveHome(j)
	if err != nil {
		return err
	}
	sockets := j.Loopback || j.online()
	r := &helper.Restrictions{Capabilities: keptCapabilities(j), Handled: writeRights | deviceRights, NoIP: !sockets}
	j.restrictions, r.Rules = r, v.rules(j, own)
	if abi >= abiScopes {
		r.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	if abi >= abiUnixSockets {
		r.Handled |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
		r.Rules = append(r.Rules, socketRules(j)...)
	} else {
		// The command's own sockets cannot be told from Docker's, so it has both or neither.
		r.NoUnix = !sockets && len(j.Sockets) == 0
		j.lackIf(!r.NoUnix, "sockets")
	}
	j.lackIf(abi < abiScopes, "signals")
	j.lackIf(sockets && !j.Network.Open, "network")
	j.lackIf(slices.ContainsFunc(j.GitDirs, j.inCache), "git")
	if !j.ReadOnly && j.Tree == nil {
		j.unenforced = append(j.unenforced, "git", "hide")
	}
	if j.proxy != nil {
		_, err = j.serveProxyOnHost()
	}
	return err
}

func (v *view) rules(j *job, own []grant) []helper.Rule {
	// Landlock itself keeps other processes' memory and environment in /proc shut.
	rules := []helper.Rule{{Path: "/proc", Access: readRights}}
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm"} {
		rules = append(rules, helper.Rule{Path: realPath("/dev/" + name), Access: writeRights})
	}
	if j.Rest != nil { // git seeks new files from there
		rules = append(rules, helper.Rule{Path: j.Rest.Top, Access: unix.LANDLOCK_ACCESS_FS_READ_DIR})
	}
	state := realPath(j.host.StateDir)
	denied := slices.Clone(v.secrets)
	for _, f := range v.files {
		holdsFile := func(dir string) bool { return glob.Within(dir, f.path) }
		if !glob.Within(j.Root, f.path) && !slices.ContainsFunc(j.GitDirs, holdsFile) {
			denied = append(denied, f.path)
		} else {
			j.lackIf(true, "hide") // Git does not run without its settings.
		}
	}
	denied = append(denied, state, realPath(j.host.BuildDir))
	j.shown = v.layers(own...)
	for _, g := range j.shown {
		if !j.writable(g) {
			rules = append(rules, readRules(g.path, denied)...)
			continue
		}
		// A right holds for all that is beneath it, files yet to be made included.
		rules = append(rules, helper.Rule{Path: g.path, Access: writeRights})
		j.lackIf(glob.Within(g.path, state), "state")
		isGranted := func(secret string) bool { return glob.Within(g.path, secret) }
		j.lackIf(slices.ContainsFunc(v.secrets, isGranted), "hide")
	}
	return rules
}

// readRules grants reading beneath path, but for what is denied. Landlock has
// no exceptions, so a folder that holds one is granted entry by entry.
func readRules(path string, denied []string) []helper.Rule {
	if slices.Contains(denied, path) {
		return nil
	}
	beneath := slices.DeleteFunc(slices.Clone(denied), func(d string) bool { return !glob.Within(path, d) })
	if len(beneath) == 0 {
		return []helper.Rule{{Path: path, Access: readRights}}
	}
	rules := []helper.Rule{{Path: path, Access: unix.LANDLOCK_ACCESS_FS_READ_DIR}}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			rules = append(rules, readRules(filepath.Join(path, entry.Name()), beneath)...)
		}
	}
	return rules
}

func socketRules(j *job) []helper.Rule {
	var rules []helper.Rule
	for _, path := range j.relocated(j.Sockets) {
		rules = append(rules, helper.Rule{Path: realPath(path), Access: unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX})
	}
	return rules
}
