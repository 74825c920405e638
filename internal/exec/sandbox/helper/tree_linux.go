package helper

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

const (
	descriptorsDir = "/proc/self/fd"
	receiveFlags   = unix.MSG_CMSG_CLOEXEC
	maxRSSUnit     = 1024
)

// A tree is the helper's descendants. None can leave it, since the helper is
// their subreaper or the init of their namespace.
type tree struct {
	// private means that the PID namespace holds only the helper and the tree.
	private bool
	// proc is the command's /proc, and shm its /dev/shm if that is private.
	proc, shm int
	// strangers were outside the tree at the last look, and need no second one.
	strangers map[int]bool
}

func newTree(_ int, folders []int) *tree {
	return &tree{private: len(folders) > 1 && os.Getpid() == 1, proc: folders[0], shm: folders[len(folders)-1]}
}

// escaped reports whether a member lives on though the helper has no children.
func (t *tree) escaped() bool { return false }

func childless() bool {
	var info unix.Siginfo
	err := unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
	return err != nil && !interrupted(err)
}

func (t *tree) signal(signals ...unix.Signal) {
	pids := []int{-1}
	if !t.private {
		t.strangers = nil // A stranger's id may have passed to a member.
		pids = t.members()
		pids = append(t.groups(pids), pids...)
	}
	for _, signal := range signals {
		for _, pid := range pids {
			// A second TERM tells some programs to skip their clean-up.
			if pid < -1 && signal != unix.SIGKILL {
				continue
			}
			_ = unix.Kill(pid, signal)
		}
	}
}

// groups returns the negated process groups of pids. Killing a group also ends
// what was forked since the scan. The command has its own session, so none holds a stranger.
func (t *tree) groups(pids []int) []int {
	var groups []int
	for _, pid := range pids {
		if group, err := unix.Getpgid(pid); err == nil && group > 1 && group != os.Getpid() {
			groups = append(groups, -group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

func (t *tree) members() []int {
	self := os.Getpid()
	all := slices.DeleteFunc(numbersIn(t.proc, "."), func(pid int) bool { return pid == self })
	if t.private {
		return all
	}
	children := map[int][]int{}
	for _, pid := range all {
		if t.strangers[pid] {
			children[0] = append(children[0], pid)
		} else if parent, ok := t.parentOf(pid); ok {
			children[parent] = append(children[parent], pid)
		}
	}
	// A process whose parent died during the scan is in neither set until the next.
	t.strangers = map[int]bool{}
	for _, pid := range descendants(children, 0) {
		t.strangers[pid] = true
	}
	return descendants(children, self)
}

func descendants(children map[int][]int, ancestor int) []int {
	found := slices.Clone(children[ancestor])
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

func (t *tree) parentOf(pid int) (int, bool) {
	fields := t.statFields(pid)
	return int(number(fields, 1)), len(fields) > 1
}

// statFields returns those that follow the program's name, which is in brackets and may hold anything.
func (t *tree) statFields(pid int) [][]byte {
	stat := t.procFile(pid, "stat")
	return bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
}

// cpuTime is what pids have used, with the children that they have reaped.
func (t *tree) cpuTime(pids []int) time.Duration {
	const firstTime, times, tick = 11, 4, 10 * time.Millisecond
	var total time.Duration
	for _, pid := range pids {
		fields := t.statFields(pid)
		for i := range times {
			total += time.Duration(number(fields, firstTime+i)) * tick
		}
	}
	return total
}

// holdsOnly reports whether the command line of each living process has one
// of the texts, and nothing is left in a private /dev/shm.
func (t *tree) holdsOnly(pids []int, texts []string) bool {
	const longestLine = 256 << 10
	for _, pid := range pids {
		line := bytes.ReplaceAll(t.readProcFile(pid, "cmdline", longestLine), []byte{0}, []byte{' '})
		isInLine := func(text string) bool { return bytes.Contains(line, []byte(text)) }
		if len(line) > 0 && !slices.ContainsFunc(texts, isInLine) {
			return false
		}
	}
	var shm unix.Statfs_t
	return !t.private || unix.Fstatfs(t.shm, &shm) == nil && shm.Files-shm.Ffree <= 1
}

// resident is a quick upper bound on the memory of pids.
func (t *tree) resident(pids []int) int64 {
	total := t.sharedMemoryFiles()
	for _, pid := range pids {
		total += t.residentOf(pid)
	}
	return total
}

func (t *tree) residentOf(pid int) int64 {
	return number(bytes.Fields(t.procFile(pid, "statm")), 1) * int64(os.Getpagesize())
}

// inheritedPeak is the helper's own, which the kernel counts for the child that shared its memory until exec.
func (t *tree) inheritedPeak() int64 {
	peak, _ := kilobytes(bytes.Fields(t.procFile(os.Getpid(), "status")), "VmHWM:")
	return peak
}

// owned is the memory that ending pids would free.
func (t *tree) owned(pids []int) int64 {
	var private, shared int64
	for _, pid := range pids {
		fields := bytes.Fields(t.procFile(pid, "smaps_rollup"))
		anonymous, ok := kilobytes(fields, "Pss_Anon:")
		if !ok {
			anonymous = t.residentOf(pid)
		}
		mapped, _ := kilobytes(fields, "Pss_Shmem:")
		private, shared = private+anonymous, shared+mapped
	}
	return private + max(shared, t.sharedMemoryFiles())
}

func (t *tree) sharedMemoryFiles() int64 {
	var fs unix.Statfs_t
	if !t.private || unix.Fstatfs(t.shm, &fs) != nil {
		return 0
	}
	return int64(fs.Blocks-fs.Bfree) * int64(os.Getpagesize())
}

// procFile is empty for a process that has gone.
func (t *tree) procFile(pid int, name string) []byte { return t.readProcFile(pid, name, 2048) }

func (t *tree) readProcFile(pid int, name string, limit int) []byte {
	fd, err := unix.Openat(t.proc, strconv.Itoa(pid)+"/"+name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	data := make([]byte, limit)
	n, _ := unix.Read(fd, data)
	return data[:max(n, 0)]
}

func kilobytes(fields [][]byte, label string) (int64, bool) {
	n, ok := numberAfter(fields, label)
	return n * 1024, ok
}

func numberAfter(fields [][]byte, label string) (int64, bool) {
	i := slices.IndexFunc(fields, func(field []byte) bool { return string(field) == label })
	if i < 0 {
		return 0, false
	}
	return number(fields, i+1), true
}

func number(fields [][]byte, i int) int64 {
	if i >= len(fields) {
		return 0
	}
	n, _ := strconv.ParseInt(string(fields[i]), 10, 64)
	return n
}
