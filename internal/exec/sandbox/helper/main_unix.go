//go:build linux || darwin

package helper

import (
	"errors"
	"os"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const linkDescriptor = 3

//nolint:gochecknoinits // This is the helper process's main.
func init() {
	if len(os.Args) == 1 && os.Args[0] == Name {
		serve(NewLink(linkDescriptor))
		syscall.Exit(0)
	}
}

// A request is an order and the descriptors that came with it.
type request struct {
	Order
	fds []int
}

// serve carries out plans, one after another, until the link closes.
func serve(link *Link) {
	// Signals meant for verify or sent by the command must not end the watch.
	surviveSignals(unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM)
	closeInheritedOnExec()
	requests := make(chan request)
	go func() {
		defer close(requests)
		for {
			var order Order
			fds, err := link.Receive(&order)
			if err != nil {
				return
			}
			requests <- request{order, fds}
		}
	}()
	h := &helper{link: link, requests: requests}
	for r := range requests {
		if r.Plan != nil { // Otherwise it is a stop that crossed with the command's end.
			h.carryOut(r)
		}
	}
}

// closeInheritedOnExec keeps what verify's own caller left open from the command.
func closeInheritedOnExec() {
	unix.CloseOnExec(linkDescriptor)
	for _, fd := range numbersIn(unix.AT_FDCWD, descriptorsDir) {
		unix.CloseOnExec(fd)
	}
}

type helper struct {
	link     *Link
	requests <-chan request
	// served counts the plans before the present one.
	served int
}

// A site is what the helper's other threads need of a command's namespaces.
type site struct {
	// listeners has a socket for each of the plan's ports.
	listeners []int
	// folders are for [newTree].
	folders []int
	// attempts is nil if the command has the host's network.
	attempts *attempts
}

func (h *helper) carryOut(r request) {
	confined := threadFor(r.Plan)
	// The last to leave the namespaces waits while they are taken down, so that comes after the report.
	defer confined.end()
	pid, at, err := h.start(r, confined)
	closeAll(r.fds)
	defer closeAll(at.folders)
	defer at.attempts.close()
	report := Report{Ending: &Ending{}}
	if err != nil {
		report = Report{Failure: failure(SetUp, "", err)}
	} else if r.Plan.Program != "" {
		_ = h.link.Send(&Report{PID: pid}, at.listeners...)
		closeAll(at.listeners)
		w := &watch{plan: r.Plan, tree: newTree(pid, at.folders), leader: pid, running: true, deaths: reap()}
		w.attempts = at.attempts
		if report.Ending = w.follow(h.requests); report.Ending.Suspended {
			report = h.serveWorkers(w, confined)
		}
	}
	h.served++
	_ = h.link.Send(&report) // If verify is gone, the link's end says so.
}

func (h *helper) start(r request, confined thread) (pid int, at site, err error) {
	if err := h.prepare(r.Plan); err != nil {
		return 0, at, err
	}
	confined.do(func() {
		if at, err = h.enter(r.Plan); err == nil && r.Plan.Program != "" {
			pid, err = h.forkExec(r.Plan, r.fds)
		}
	})
	return pid, at, err
}

// A thread starts commands. Namespaces and restrictions bind only that thread and its children,
// so the helper stays out of the command's reach, needs no second process, and can serve
// another command afterwards. A nil thread is the caller's own.
type thread chan func()

func threadFor(plan *Plan) thread {
	if plan.Root == nil && plan.Restrictions == nil && plan.CPUs == 0 && len(plan.Traced) == 0 {
		return nil
	}
	t := make(thread)
	go func() {
		runtime.LockOSThread() // Never unlocked, so the thread ends with this goroutine.
		for work := range t {
			work()
		}
	}()
	return t
}

func (t thread) do(work func()) {
	if t == nil {
		work()
		return
	}
	done := make(chan struct{})
	t <- func() {
		work()
		close(done)
	}
	<-done
}

func (t thread) end() {
	if t != nil {
		close(t)
	}
}

func (h *helper) forkExec(plan *Plan, output []int) (int, error) {
	if len(output) != 2 {
		return 0, failure(SetUp, "receive the output pipes", unix.EBADF)
	}
	// The child enters the folder itself: it cannot follow the links in /proc that we can.
	if err := unix.Stat(plan.Dir+"/.", &unix.Stat_t{}); err != nil {
		return 0, failure(Entering, "enter "+plan.Dir, err)
	}
	null, err := unix.Open("/dev/null", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, failure(SetUp, "open /dev/null", err)
	}
	defer unix.Close(null)
	if listener := traceThread(plan.Traced); listener >= 0 {
		err := h.link.Send(&Report{Tracing: true}, listener)
		_ = unix.Close(listener)
		if err != nil {
			return 0, failure(SetUp, "hand over the trace", err)
		}
	}
	pid, err := syscall.ForkExec(plan.Program, plan.Argv, &syscall.ProcAttr{
		Dir:   plan.Dir,
		Env:   plan.Env,
		Files: []uintptr{uintptr(null), uintptr(output[0]), uintptr(output[1])},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return 0, failure(Exec, "", err)
	}
	return pid, nil
}

// failure describes err, unless a deeper call has done so already.
func failure(step Step, doing string, err error) *StartError {
	if known, ok := errors.AsType[*StartError](err); ok {
		return known
	}
	f := &StartError{Step: step, Text: err.Error()}
	if doing != "" {
		f.Text = doing + ": " + f.Text
	}
	f.Errno, _ = errors.AsType[syscall.Errno](err)
	return f
}

// wrap is [failure] for a step of the set-up that may have succeeded.
func wrap(doing string, err error) error {
	if err == nil {
		return nil
	}
	return failure(SetUp, doing, err)
}

func interrupted(err error) bool { return errors.Is(err, unix.EINTR) }

func closeAll(fds []int) {
	for _, fd := range fds {
		_ = unix.Close(fd)
	}
}

// numbersIn lists the entries of a folder whose names are numbers.
func numbersIn(parent int, dir string) []int {
	fd, err := unix.Openat(parent, dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	folder := os.NewFile(uintptr(fd), dir)
	defer folder.Close()
	names, _ := folder.Readdirnames(-1)
	var numbers []int
	for _, name := range names {
		if n, err := strconv.Atoi(name); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}
