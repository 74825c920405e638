package sandbox

import (
	"net/netip"
	"os"
	"slices"
	"strings"
)

// provideOwnName makes the machine's name stand for loopback, which is all the network
// that the command has, so that a server can bind to that name.
func (v *view) provideOwnName() {
	name, err := os.Hostname()
	old := readSettings("/etc/hosts")
	if hosts := withOwnName(string(old), name); err == nil && old != nil && hosts != string(old) {
		v.standIn("/etc/hosts", []byte(hosts))
	}
}

// withOwnName returns a hosts file in which name, and its aliases, have a loopback address.
func withOwnName(hosts, name string) string {
	lines, found := strings.Split(hosts, "\n"), false
	for i, line := range lines {
		entry, _, _ := strings.Cut(line, "#")
		fields := strings.Fields(entry)
		isName := func(f string) bool { return strings.EqualFold(f, name) }
		if len(fields) < 2 || !slices.ContainsFunc(fields[1:], isName) {
			continue
		}
		if address, err := netip.ParseAddr(fields[0]); err != nil || !address.IsLoopback() {
			lines[i] = "127.0.0.1 " + strings.Join(fields[1:], " ")
		}
		found = true
	}
	if !found {
		lines = append(lines, "127.0.0.1 "+name, "")
	}
	return strings.Join(lines, "\n")
}
