package helper

import (
	"bytes"
	"os"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// threadAllowance is how many threads a tree may have beyond its limit of processes.
const threadAllowance = 8192

// prepare does the part of the set-up that concerns the whole helper, once.
func (h *helper) prepare(plan *Plan) error {
	if h.served > 0 {
		return nil
	}
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return wrap("become a subreaper", err)
	}
	// The command may not trace the helper, nor open its descriptors and folders in /proc.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return wrap("refuse tracing", err)
	}
	if plan.Root == nil {
		return nil
	}
	if os.Getpid() != 1 {
		return wrap("build a root outside new namespaces", unix.EINVAL)
	}
	// Anyone may list the mounts below a process's root, so ours becomes a folder
	// that has none. The real root stays our working folder.
	return wrap("use a user namespace", unix.Chroot("/proc/self/task"))
}

// enter confines the calling thread, for good.
func (h *helper) enter(plan *Plan) (at site, err error) {
	folders := []string{"/proc"}
	if plan.Root != nil {
		folders = append(folders, "/dev/shm")
		limitTasks(plan.Processes)
		if err := h.unshare(plan.Root); err != nil {
			return at, wrap("create namespaces", err)
		}
		if at.listeners, err = raiseNetwork(plan.Root); err != nil {
			return at, err
		}
		if plan.Root.Loopback {
			at.attempts = countAttempts()
		}
		if err := buildRoot(plan.Root.Mounts, plan.Memory); err != nil {
			return at, err
		}
	}
	for _, folder := range folders {
		fd, _ := unix.Open(folder, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		at.folders = append(at.folders, fd)
	}
	return at, restrictThread(plan)
}

// limitTasks is a backstop for a storm that outruns the poll. It binds the whole
// helper. The kernel exempts root, and refuses to raise a limit that is lower already.
func limitTasks(processes int) {
	if tasks := uint64(processes + threadAllowance); processes > 0 {
		_ = unix.Setrlimit(unix.RLIMIT_NPROC, &unix.Rlimit{Cur: tasks, Max: tasks})
	}
}

// unshare gives the calling thread all that one command could leave for the next.
// The PID namespace is shared, but is empty by then.
func (h *helper) unshare(root *Root) error {
	namespaces := unix.CLONE_NEWNS | unix.CLONE_NEWIPC
	if root.Loopback && h.served > 0 && !isNetworkUnused() {
		namespaces |= unix.CLONE_NEWNET
	}
	if err := unix.Unshare(unix.CLONE_FS | namespaces); err != nil {
		return err
	}
	return unix.Chroot(".")
}

// isNetworkUnused reports whether the helper's own network is as good as a new one, which is the
// dearest namespace to make. No command can configure it, so only sockets and packets leave a trace.
func isNetworkUnused() bool {
	read := func(name string) [][]byte {
		text, _ := os.ReadFile("proc/thread-self/net/" + name)
		return bytes.Fields(text)
	}
	sockets, counted := numberAfter(read("sockstat"), "used")
	received, listed := numberAfter(read("dev"), "lo:")
	return counted && listed && sockets == 0 && received == 0
}

func raiseNetwork(root *Root) ([]int, error) {
	if !root.Loopback {
		return nil, nil
	}
	if err := raiseLoopback(); err != nil {
		return nil, wrap("raise loopback", err)
	}
	// Root's tests may listen on port 80 outside. Without this, they only fail to.
	_ = writeFile("/proc/sys/net/ipv4/ip_unprivileged_port_start", 0, 0, []byte("0"))
	var listeners []int
	for _, port := range root.Ports {
		fd, err := listen(port)
		if err != nil {
			return nil, wrap("listen on port "+strconv.Itoa(port), err)
		}
		listeners = append(listeners, fd)
	}
	return listeners, nil
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	if err := unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request); err != nil {
		return err
	}
	addSecondAddresses(fd)
	return nil
}

// addSecondAddresses gives loopback another address of each family. With only 127.0.0.1 and ::1,
// glibc holds that no family is configured, and AI_ADDRCONFIG does not resolve even localhost.
// All else works without them, so a failure is passed over.
func addSecondAddresses(inet int) {
	if alias, err := unix.NewIfreq("lo:1"); err == nil && alias.SetInet4Addr([]byte{127, 0, 0, 2}) == nil {
		_ = unix.IoctlIfreq(inet, unix.SIOCSIFADDR, alias)
	}
	inet6, err := unix.Socket(unix.AF_INET6, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(inet6)
	const loopbackIndex = 1
	request := struct { // in6_ifreq, for fd00::1/128
		address [16]byte
		prefix  uint32
		index   int32
	}{[16]byte{0: 0xfd, 15: 1}, 128, loopbackIndex}
	_, _, _ = unix.Syscall(unix.SYS_IOCTL, uintptr(inet6), unix.SIOCSIFADDR, uintptr(unsafe.Pointer(&request)))
}

// listen binds every address, since localhost is ::1 to some clients and the
// namespace has nothing but loopback.
func listen(port int) (int, error) {
	var address unix.Sockaddr = &unix.SockaddrInet6{Port: port}
	fd, err := unix.Socket(unix.AF_INET6, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		address = &unix.SockaddrInet4{Port: port}
		if fd, err = unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0); err != nil {
			return 0, err
		}
	}
	if err := unix.Bind(fd, address); err != nil {
		return 0, err
	}
	return fd, unix.Listen(fd, unix.SOMAXCONN)
}

// writeFile is os.WriteFile without starting the runtime's poller.
func writeFile(path string, flags int, mode uint32, data []byte) error {
	fd, err := unix.Open(path, unix.O_WRONLY|unix.O_CLOEXEC|flags, mode)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), path)
	defer file.Close()
	if len(data) > 0 {
		_, err = file.Write(data)
	}
	return err
}
