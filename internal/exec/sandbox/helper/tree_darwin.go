package helper

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	descriptorsDir = "/dev/fd"
	receiveFlags   = 0
	maxRSSUnit     = 1
	zombie         = 5 // SZOMB
)

// A tree is the command's process group and every descendant that a poll has
// seen. macOS has no subreaper, so one that detaches between two polls is missed.
type tree struct {
	leader int
	// born tells a member from a later process with its id.
	born map[int]unix.Timeval
}

func newTree(leader int, _ []int) *tree { return &tree{leader: leader} }

// escaped reports whether a member lives on though the helper has no children.
func (t *tree) escaped() bool { return len(t.members()) > 0 }

// childless is never certain here, since orphans pass to launchd.
func childless() bool { return false }

func (t *tree) signal(signals ...unix.Signal) {
	pids := t.members()
	for _, signal := range signals {
		for _, pid := range pids {
			_ = unix.Kill(pid, signal)
		}
	}
}

func (t *tree) members() []int {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	born := map[int]unix.Timeval{}
	var pids []int
	for grew := true; grew; {
		grew = false
		for i := range all {
			p := &all[i]
			pid := int(p.Proc.P_pid)
			_, listed := born[pid]
			_, childOfMember := born[int(p.Eproc.Ppid)]
			then, seen := t.born[pid]
			member := childOfMember || int(p.Eproc.Pgid) == t.leader || seen && then == p.Proc.P_starttime
			if member && !listed && p.Proc.P_stat != zombie {
				born[pid], pids, grew = p.Proc.P_starttime, append(pids, pid), true
			}
		}
	}
	t.born = born
	return pids
}

func (t *tree) resident(pids []int) int64 {
	const callPIDInfo, taskInfo = 2, 4 // PROC_INFO_CALL_PIDINFO, PROC_PIDTASKINFO
	var total int64
	for _, pid := range pids {
		var info struct {
			_, resident uint64
			_           [80]byte
		}
		//nolint:staticcheck // libproc, the supported way in, needs cgo.
		_, _, errno := unix.Syscall6(unix.SYS_PROC_INFO,
			callPIDInfo, uintptr(pid), taskInfo, 0, uintptr(unsafe.Pointer(&info)), unsafe.Sizeof(info))
		if errno == 0 {
			total += int64(info.resident)
		}
	}
	return total
}

func (t *tree) inheritedPeak() int64 { return 0 }

func (t *tree) owned(pids []int) int64 { return t.resident(pids) }

// holdsOnly is false, since workers stay only where they can be traced.
func (t *tree) holdsOnly([]int, []string) bool { return false }

func (t *tree) cpuTime([]int) time.Duration { return 0 }

// prepare and enter have nothing to do: sandbox-exec confines the command.
func (*helper) prepare(*Plan) error       { return nil }
func (*helper) enter(*Plan) (site, error) { return site{}, nil }

// traceThread has no way to trace.
func traceThread([]TracedCall) int { return -1 }
