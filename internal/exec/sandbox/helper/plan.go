// Package helper is the process that stands between verify and a command. It
// sets up the confinement, starts the command, watches its limits and outlives
// its whole tree, which it kills if verify dies.
//
// The helper is the running program started again under [Name], so whatever
// links this package needs no set-up. Of the packages whose imports are ready, Go
// initialises the first by name. So this one imports none that comes after os, and
// the helper runs before the rest of the program costs anything.
//
// Start at [Plan]. What a command may see is decided in package sandbox.
package helper

import (
	"syscall"
	"time"
)

// Name is the argv[0] that makes a process the helper. Its [Link] is descriptor 3.
const Name = "verify-sandbox"

// Grace is how long a tree has between TERM and KILL.
const Grace = 2 * time.Second

// An Order is a message to the helper: a plan, with the descriptors for the
// command's stdout and stderr, or a request to stop the tree.
type Order struct {
	Plan *Plan
	Stop Stop
}

// Stop says how a tree is to be ended.
type Stop int

// The ways to stop.
const (
	Terminate Stop = iota + 1
	Kill
)

// A Plan is one command and its confinement.
type Plan struct {
	// Program is empty to try the set-up and run nothing.
	Program, Dir string
	Argv, Env    []string
	// Memory and Processes are zero for no limit, and CPUs for all.
	Memory          int64
	Processes, CPUs int
	// Root is set if, and only if, the helper was started in new user and PID namespaces.
	Root *Root
	// Restrictions is nil for a command that keeps all the caller's rights.
	Restrictions *Restrictions
	// Traced lists the system calls to report to verify, if the machine allows that.
	Traced []TracedCall
	// Workers are texts. If each process that outlasts the command has one of them in its command
	// line, they are suspended and not ended. The next plan then runs beside them, in the
	// confinement of this one, and its own Root, Restrictions, CPUs and Traced are passed over.
	Workers []string
}

// A TracedCall is a system call. If FlagsArg is not zero, the call is not reported
// when that argument has AT_EMPTY_PATH.
type TracedCall struct {
	Number   uint32
	FlagsArg int
}

// Root is the file system and network to build in new namespaces.
type Root struct {
	// Mounts are made in order, so a folder comes before what is in it.
	Mounts []Mount
	// Loopback is to be raised, and listened on at Ports. The helper must have been
	// started in a new network namespace.
	Loopback bool
	Ports    []int
}

// A Mount puts one thing at Path in the new root.
type Mount struct {
	Kind         Kind
	Path, Source string
	// Data belongs to a File.
	Data []byte
}

// Kind is what a [Mount] makes.
type Kind int

// The kinds of mount.
const (
	ReadOnly Kind = iota
	Writable
	// Symlink points at Source, unless something is at Path already.
	Symlink
	// File is read-only and holds Data.
	File
	// Mask makes what is at Path, if anything, unreadable.
	Mask
	// Blank covers a folder with an empty one, in which later mounts may lie.
	Blank
)

// Restrictions take rights from the command. They always include
// no_new_privs and the seccomp filter.
type Restrictions struct {
	// Capabilities is the bit set of those to keep.
	Capabilities uint32
	// Handled and Scoped are Landlock's access rights and scopes. Rules grant the rights.
	Handled, Scoped uint64
	Rules           []Rule
	NoIP, NoUnix    bool
}

// A Rule grants Landlock's rights beneath a path, if it exists and is no link.
type Rule struct {
	Path   string
	Access uint64
}

// A Report is a message from the helper. A plan gets one with a Failure, or
// else one with a PID, which brings the listening descriptors, and one with an Ending.
type Report struct {
	Failure *StartError
	// Tracing comes before all those, and brings the descriptor on which traced calls arrive.
	Tracing bool
	// PID leads the command's session.
	PID    int
	Ending *Ending
}

// An Ending says how a command ended. Its whole tree is dead, unless Survivors or Suspended is set.
type Ending struct {
	Status syscall.WaitStatus
	// Stopped means that an order reached the command while it ran.
	Stopped    bool
	Breach     Limit
	Survivors  bool
	PeakMemory int64
	CPU        time.Duration
	// Suspended means that its workers wait for the next plan. Any other order kills them.
	Suspended bool
	// TriedNetwork means that it sent something which its own network could not deliver.
	TriedNetwork bool
}

// Limit names a limit that the helper watches.
type Limit int

// The limits.
const (
	Memory Limit = iota + 1
	Processes
)

// A StartError is why nothing ran.
type StartError struct {
	Step  Step
	Text  string
	Errno syscall.Errno
}

// Step is the part of a plan that failed.
type Step int

// The steps.
const (
	SetUp Step = iota
	Entering
	Exec
)

func (f *StartError) Error() string { return f.Text }

// Unwrap returns the system's error, if it gave one.
func (f *StartError) Unwrap() error {
	if f.Errno == 0 {
		return nil
	}
	return f.Errno
}
