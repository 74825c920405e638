package trace

import "golang.org/x/sys/unix"

// A call says which arguments of a system call name paths, and how it uses them.
type call struct {
	number uint32
	paths  []operand
	kind   callKind
	// flags is the argument that holds them, for the kinds that have any.
	flags int
}

// An operand is a path, relative to the folder of a descriptor.
type operand struct {
	// dir and path are numbers of arguments, or [none].
	dir, path int
	use       Use
}

// none stands for the working folder, or for no path: then the call is about the descriptor itself.
const none = -1

type callKind int

const (
	// statCall does not concern us with AT_EMPTY_PATH among its flags: that is the C library's fstat.
	statCall callKind = iota + 1
	// openCall uses its path as its flags say, and open2Call as the struct that they point to does.
	openCall
	open2Call
	// symlinkCall has the link's target as its first argument.
	symlinkCall
	// connectCall may reach a server that works for the command, and that we do not see.
	connectCall
	// untraceableCall lets the command use files without naming them to us.
	untraceableCall
)

func at(use Use) []operand   { return []operand{{0, 1, use}} }
func here(use Use) []operand { return []operand{{none, 0, use}} }

func renamedAt() []operand { return []operand{{0, 1, Read | Write | move}, {2, 3, Write | move}} }

// calls lists the system calls to trace. Those that a sandbox refuses matter only without one.
func calls(confined bool) []call {
	all := append(archCalls(),
		call{number: unix.SYS_OPENAT, paths: at(0), kind: openCall, flags: 2},
		call{number: unix.SYS_OPENAT2, paths: at(0), kind: open2Call, flags: 2},
		call{number: unix.SYS_STATX, paths: at(Stat), kind: statCall, flags: 2},
		call{number: unix.SYS_FACCESSAT, paths: at(Walk)},
		call{number: unix.SYS_FACCESSAT2, paths: at(Walk)},
		call{number: unix.SYS_READLINKAT, paths: at(Stat)},
		call{number: unix.SYS_CHDIR, paths: here(Stat)},
		call{number: unix.SYS_EXECVE, paths: here(Exec)},
		call{number: unix.SYS_EXECVEAT, paths: at(Exec)},
		call{number: unix.SYS_MKDIRAT, paths: at(Write | Stat)},
		call{number: unix.SYS_MKNODAT, paths: at(Write)},
		call{number: unix.SYS_UNLINKAT, paths: at(Write | Stat)},
		call{number: unix.SYS_TRUNCATE, paths: here(Write)},
		call{number: unix.SYS_FCHMODAT, paths: at(Write)},
		call{number: unix.SYS_FCHMODAT2, paths: at(Write)},
		call{number: unix.SYS_FCHMOD, paths: []operand{{0, none, Write}}},
		call{number: unix.SYS_UTIMENSAT, paths: at(Write)},
		call{number: unix.SYS_RENAMEAT2, paths: renamedAt()},
		call{number: unix.SYS_LINKAT, paths: []operand{{0, 1, Read | Write}, {2, 3, Write}}},
		call{number: unix.SYS_SYMLINKAT, paths: []operand{{1, 2, Write}}, kind: symlinkCall},
		call{number: unix.SYS_CHROOT, kind: untraceableCall},
	)
	if confined {
		return all
	}
	return append(all,
		call{number: unix.SYS_CONNECT, kind: connectCall},
		call{number: unix.SYS_IO_URING_SETUP, kind: untraceableCall},
		call{number: unix.SYS_MOUNT, kind: untraceableCall},
		call{number: unix.SYS_MOVE_MOUNT, kind: untraceableCall},
		call{number: unix.SYS_OPEN_BY_HANDLE_AT, kind: untraceableCall},
	)
}

// A Rule tells the sandbox's filter to report a system call.
type Rule struct {
	Number uint32
	// FlagsArg is not zero if the call is to be let through when that argument has AT_EMPTY_PATH.
	FlagsArg int
}

// Rules returns what the filter must report, for a command with or without a sandbox.
// It is empty on an architecture whose calls we do not know.
func Rules(confined bool) []Rule {
	if len(archCalls()) == 0 {
		return nil
	}
	var rules []Rule
	for _, c := range calls(confined) {
		rule := Rule{Number: c.number}
		if c.kind == statCall {
			rule.FlagsArg = c.flags
		}
		rules = append(rules, rule)
	}
	return rules
}

func useOfOpen(flags uint64) Use {
	switch access := flags & unix.O_ACCMODE; {
	case flags&unix.O_PATH != 0:
		return Stat
	case flags&unix.O_TRUNC != 0:
		return Write | replace
	case access == unix.O_WRONLY:
		return Write | Stat
	case access == unix.O_RDWR || flags&unix.O_CREAT != 0:
		return Read | Write
	case flags&unix.O_DIRECTORY != 0:
		return Read | List
	}
	return Read
}
