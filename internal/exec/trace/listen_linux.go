package trace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification is struct seccomp_notif.
type notification struct {
	id         uint64
	pid, flags uint32
	number     uint32
	arch       uint32
	_          uint64
	args       [6]uint64
}

// response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// A Listener answers the notifications of one filter. A nil one is that of a command that is not traced.
type Listener struct {
	fd, wake int
	done     chan struct{}
	calls    map[uint32]call

	mu     sync.Mutex
	before func(path string)
	trace  *Trace
	// asked is the last path whose metadata was asked for, and asker the thread that did.
	asked string
	asker uint32
	// processes is nil if they need not be told apart.
	processes *processTable
	// started is set once the command's own program runs. Until then the caller is
	// the sandbox's helper, whose memory is closed to us.
	started bool
	// first is the command's first process, and streams identifies its standard output and error.
	first   int
	streams []string
	buffer  [unix.PathMax]byte
}

// Listen takes over the descriptor of a filter with [Rules].
// Call [Listener.Stop] once the command's processes are dead.
func Listen(fd int, opts Options) *Listener {
	l := &Listener{fd: fd, done: make(chan struct{}), calls: map[uint32]call{}}
	l.Restart(opts)
	for _, c := range calls(false) {
		l.calls[c.number] = c
	}
	// We then run on the CPU of the process that waits for us, which is several times faster.
	_ = unix.IoctlSetInt(fd, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	l.wake, _ = unix.Eventfd(0, unix.EFD_CLOEXEC) // without it, serve ends when the filter does
	go func() {
		defer close(l.done)
		defer unix.Close(fd)
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		l.serve(l.wake)
	}()
	return l
}

// Restart begins the trace of another command under the same filter. All processes there must be suspended.
func (l *Listener) Restart(opts Options) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.processes != nil {
		l.processes.close()
	}
	l.before, l.started, l.streams = opts.Before, false, nil
	l.trace, l.asked, l.processes = New(opts.Program), "", newProcessTable(opts)
	if opts.Parts != "" {
		l.trace.Parts = map[string]*Trace{"": New(opts.Program)}
	}
}

// Take returns the trace of a command whose processes are dead or suspended.
func (l *Listener) Take() *Trace {
	if l == nil {
		return &Trace{}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := l.trace
	l.before, l.trace = nil, &Trace{}
	return taken
}

// Stop closes the filter's descriptor.
func (l *Listener) Stop() {
	_, _ = unix.Write(l.wake, binary.NativeEndian.AppendUint64(nil, 1))
	<-l.done
	_ = unix.Close(l.wake)
	if l.processes != nil {
		l.processes.close()
	}
}

func (l *Listener) serve(wake int) {
	fds := []unix.PollFd{{Fd: int32(l.fd), Events: unix.POLLIN}, {Fd: int32(wake), Events: unix.POLLIN}}
	for {
		switch _, err := unix.Poll(fds, -1); {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			l.mu.Lock()
			l.trace.Complete = false
			l.mu.Unlock()
			return
		case fds[0].Revents&unix.POLLIN == 0:
			return
		}
		var n notification
		if l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) != 0 {
			continue // a signal took the call back
		}
		l.mu.Lock()
		if l.trace.Complete || l.before != nil {
			l.record(&n)
		}
		l.mu.Unlock()
		answer := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		for l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)) == unix.EINTR {
			continue
		}
	}
}

func (l *Listener) ioctl(request uintptr, argument unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l.fd), request, uintptr(argument))
	return errno
}

func (l *Listener) record(n *notification) {
	c, known := l.calls[n.number]
	if !l.started {
		l.started = n.number == unix.SYS_EXECVE
		if l.started {
			l.first, _ = processAndParent(int(n.pid))
		}
		if l.started && l.processes != nil {
			l.processes.first = l.first
		}
		return
	}
	if l.streams == nil && int(n.pid) == l.first {
		l.streams = streamsOf(l.first)
	}
	if !known || n.arch != auditArch || c.kind == untraceableCall || c.kind == connectCall && l.reachesServer(n) {
		l.trace.Complete = false
		return
	}
	var r role
	if l.processes != nil {
		r = l.processes.roleOf(int(n.pid))
	}
	for _, op := range c.paths {
		if name := l.pathOf(n, op); name != "" {
			if l.before != nil {
				l.before(name)
			}
			l.add(r, name, l.useOf(n, c, r, name, op.use))
		}
	}
	if n.number == unix.SYS_EXECVE {
		l.noteStart(n)
	}
	if l.processes != nil && (n.number == unix.SYS_EXECVE || n.number == unix.SYS_EXECVEAT) {
		l.processes.willExec(int(n.pid))
	}
}

// useOf returns how a call uses a path, given the use that its table has.
func (l *Listener) useOf(n *notification, c call, r role, name string, use Use) Use {
	switch c.kind {
	case openCall, open2Call:
		flags := n.args[c.flags]
		if c.kind == open2Call {
			how := l.read(n, flags, l.buffer[:8])
			if len(how) < 8 {
				return use
			}
			flags = binary.NativeEndian.Uint64(how)
		}
		return useOfOpen(flags)
	case symlinkCall:
		l.trace.links[path.Clean(name)] = l.text(n, n.args[0])
	}
	if use != Stat {
		return use
	}
	// A thread that has just looked for something below a path asks next whether that is a folder at all.
	asksForType := n.pid == l.asker && strings.HasPrefix(l.asked, name+"/")
	if l.asked, l.asker = name, n.pid; r.walks || asksForType {
		return Walk
	}
	return Stat
}

func (l *Listener) add(r role, name string, use Use) {
	t := l.trace
	t.Add(name, use)
	if r.orphaned {
		t.Parts = nil
	}
	if t.Parts == nil {
		return
	}
	if t.Parts[r.part] == nil {
		t.Parts[r.part] = &Trace{Complete: true, paths: Uses{}, links: t.links}
	}
	t.Parts[r.part].Add(name, use)
}

// pathOf returns an operand as an absolute path, or "" if it names no file.
func (l *Listener) pathOf(n *notification, op operand) string {
	name := ""
	if op.path != none {
		name = l.text(n, n.args[op.path])
		if strings.HasPrefix(name, "/") {
			return name
		}
	}
	link := "/proc/" + strconv.Itoa(int(n.pid))
	switch {
	case op.dir != none && int32(n.args[op.dir]) != unix.AT_FDCWD:
		link += "/fd/" + strconv.Itoa(int(int32(n.args[op.dir])))
	case name == "":
		return ""
	default:
		link += "/cwd"
	}
	size, err := unix.Readlink(link, l.buffer[:])
	if err != nil || size == 0 || l.buffer[0] != '/' {
		l.noteFailure(err)
		return ""
	}
	if name == "" {
		return string(l.buffer[:size])
	}
	return string(l.buffer[:size]) + "/" + name
}

// text reads a C string, a little at a time, since most are short and none may cross into an unmapped page.
func (l *Listener) text(n *notification, address uint64) string {
	const step = 256
	for size := 0; address != 0 && size+step <= len(l.buffer); {
		next := address + uint64(size)
		part := l.read(n, next, l.buffer[size:size+step-int(next%step)])
		if end := bytes.IndexByte(part, 0); end >= 0 || len(part) == 0 {
			return string(l.buffer[:size+max(end, 0)])
		}
		size += len(part)
	}
	return ""
}

func (l *Listener) read(n *notification, address uint64, into []byte) []byte {
	local := []unix.Iovec{{Base: &into[0]}}
	local[0].SetLen(len(into))
	size, err := unix.ProcessVMReadv(int(n.pid), local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(into)}}, 0)
	l.noteFailure(err)
	return into[:max(size, 0)]
}

// noteFailure passes over the errors that mean that the call will fail too, or that its process is gone.
func (l *Listener) noteFailure(err error) {
	if err != nil && !errors.Is(err, unix.EFAULT) && !errors.Is(err, unix.ESRCH) && !errors.Is(err, unix.ENOENT) {
		l.trace.Complete = false
	}
}

// reachesServer reports whether a connect may succeed. The C library tries sockets that are seldom there.
func (l *Listener) reachesServer(n *notification) bool {
	address := l.read(n, n.args[1], l.buffer[:3])
	if len(address) < 3 || binary.NativeEndian.Uint16(address) != unix.AF_UNIX || address[2] != '/' {
		return true
	}
	_, err := os.Stat(l.text(n, n.args[1]+2))
	return err == nil
}
