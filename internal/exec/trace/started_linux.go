package trace

import (
	"encoding/binary"
	"os"
	"slices"
)

// A trace lists this many starts, and none with more arguments.
const (
	maxStarts    = 20_000
	maxArguments = 200
)

func streamsOf(pid int) []string {
	stdout, _ := os.Readlink(procPath(pid, "fd/1"))
	stderr, _ := os.Readlink(procPath(pid, "fd/2"))
	return []string{stdout, stderr}
}

// noteStart adds the command line of an execve to [Trace.Started].
func (l *Listener) noteStart(n *notification) {
	const pointerSize = 8
	started := l.trace.Started
	if len(started) >= maxStarts {
		return
	}
	var argv []string
	for address := n.args[1]; ; address += pointerSize {
		pointer := l.read(n, address, l.buffer[:pointerSize])
		if len(pointer) < pointerSize || len(argv) > maxArguments {
			return
		}
		argument := binary.NativeEndian.Uint64(pointer)
		if argument == 0 {
			break
		}
		argv = append(argv, l.text(n, argument))
	}
	dir, _ := os.Readlink(procPath(int(n.pid), "cwd"))
	// A search of PATH tries one command line in each of its folders.
	if last := len(started) - 1; last >= 0 && started[last].Dir == dir && slices.Equal(started[last].Argv, argv) {
		return
	}
	isAnother := func(stream string) bool { return !slices.Contains(l.streams, stream) }
	if len(argv) > 0 {
		redirected := slices.ContainsFunc(streamsOf(int(n.pid)), isAnother)
		l.trace.Started = append(l.trace.Started, Start{Argv: argv, Dir: dir, Redirected: redirected})
	}
}
