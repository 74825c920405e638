//go:build linux || darwin

package helper

import (
	"bytes"
	"strconv"

	"golang.org/x/sys/unix"
)

// attempts tells when a command has tried to leave a network namespace that has only loopback.
// A nil one never does.
type attempts struct {
	// ipv4 and ipv6 are the namespace's counters. A descriptor serves any thread, and is not traced.
	ipv4, ipv6 int
	counted    int64
}

// countAttempts starts to count in the calling thread's namespace, before the thread has its new root.
func countAttempts() *attempts {
	open := func(name string) int {
		fd, _ := unix.Open("proc/thread-self/net/"+name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		return fd
	}
	a := &attempts{ipv4: open("snmp"), ipv6: open("snmp6")}
	a.counted = a.total()
	return a
}

// grew reports whether there was an attempt since the last call.
func (a *attempts) grew() bool {
	if a == nil {
		return false
	}
	before := a.counted
	a.counted = a.total()
	return a.counted > before
}

// total counts what had no route, and the datagrams that nobody took, as when the resolver is on loopback.
func (a *attempts) total() (sum int64) {
	buffer := make([]byte, 16<<10)
	read := func(fd int) []byte {
		n, _ := unix.Pread(fd, buffer, 0)
		return buffer[:max(n, 0)]
	}
	add := func(name, value []byte) {
		switch string(name) {
		case "OutNoRoutes", "NoPorts", "Ip6OutNoRoutes", "Udp6NoPorts":
			n, _ := strconv.ParseInt(string(bytes.TrimSpace(value)), 10, 64)
			sum += n
		}
	}
	// For IPv4, a line of names stands above each line of values.
	var names [][]byte
	for line := range bytes.Lines(read(a.ipv4)) {
		values := bytes.Fields(line)
		for i := range min(len(names), len(values)) {
			add(names[i], values[i])
		}
		names = values
	}
	for line := range bytes.Lines(read(a.ipv6)) {
		name, value, _ := bytes.Cut(line, []byte(" "))
		add(name, value)
	}
	return sum
}

func (a *attempts) close() {
	if a != nil {
		closeAll([]int{a.ipv4, a.ipv6})
	}
}
