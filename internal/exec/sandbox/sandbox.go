// Package sandbox starts one command, confined as well as the machine allows,
// and returns when its whole process tree is dead.
//
// Start at [Sandbox.Run]. A view says what a command may touch, each level's
// file turns that into its own terms, and package helper applies them. Timeouts,
// output capture, secrets and what becomes of staged writes are left to the caller.
package sandbox

import (
	"errors"
	"io"
	"sync"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/sandbox/proxy"
	"example.com/verify/result"
)

// An error from [Sandbox.Run] means that nothing ran. These can be told apart with [errors.Is].
var (
	// ErrUnavailable means that the level cannot be set up on this machine.
	ErrUnavailable = errors.New("no sandbox")
	// ErrNoStaging means that [Staged] cannot be had at this level or for this project.
	ErrNoStaging = errors.New("writes cannot be staged")
	// ErrStateFolder means that the command's own folders could not be made.
	ErrStateFolder = errors.New("set up the sandbox")
	// ErrNotExecutable means that the system would not start the program.
	ErrNotExecutable = errors.New("cannot execute")
)

// Host is what a sandbox knows of its caller.
type Host struct {
	// Env is the caller's environment.
	Env []string
	// StateDir is our whole state folder. Commands see only their own folders in it.
	StateDir string
}

// A Sandbox runs commands at one level. It is safe for concurrent use.
type Sandbox struct {
	asked result.Level
	host  Host
	// landlockABI is the version of the kernel's Landlock, or 0.
	landlockABI func() int
	helpers     helpers

	// offline and online are the two forms of [Sandbox.Environment].
	offline, online func() []string
	shared          sharedView

	mu     sync.Mutex
	chosen *choice
}

// New returns a sandbox of the level asked for, or of the strongest to be had
// if asked is empty. It does no work.
func New(asked result.Level, host Host) *Sandbox {
	s := &Sandbox{asked: asked, host: host, landlockABI: sync.OnceValue(landlockABI)}
	s.offline = sync.OnceValue(func() []string { return s.environment(false) })
	s.online = sync.OnceValue(func() []string { return s.environment(true) })
	return s
}

// Access says how the project is shown to a command.
type Access int

// The kinds of access.
const (
	ReadOnly Access = iota
	// Staged sends writes to [Exit.Upper], and leaves the project as it is.
	Staged
	Direct
)

// A Spec is one command and what it may touch. All paths are absolute.
type Spec struct {
	// Program has been looked up already.
	Program   string
	Argv, Env []string
	// Root and Dir have their links resolved. Root may lie in the state folder.
	Root, Dir string
	Access    Access
	// ShownAt is the path at which the command finds Root, if that is a copy of the
	// folder there. Only level namespaces heeds it.
	ShownAt string
	// Scratch is where the command may have a folder of its own, until [Exit.Release].
	Scratch string
	// Spares is a lasting folder, on the same disk, for emptied scratch folders. It may be "".
	Spares string
	// HomeCache is the lasting folder that is shown as ~/.cache.
	HomeCache string
	// Any of these may be missing, and missing Caches are created. GitDirs and
	// Root/.git are read-only.
	GitDirs, Reads, Caches, Sockets []string
	// Hidden lists files of the project that cannot be read.
	Hidden         []string
	Network        dsl.Network
	Loopback       bool
	Limits         dsl.Limits
	Stdout, Stderr io.Writer
}

// An Exit says how a command ended.
type Exit struct {
	// Code is 128 plus the signal's number if Signal, such as "SIGKILL", ended it.
	Code   int
	Signal string
	// Stopped means that the context ended it, whatever status it then gave.
	Stopped bool
	// Breach names the limit that ended it, as in "limits.memory (2.0 GiB)".
	Breach  string
	Sandbox result.Sandbox
	Usage   result.Usage
	// Upper is the overlay's upper folder, with [Staged].
	Upper string
	// Connections lists what the proxy allowed and refused.
	Connections []proxy.Decision

	temporary string
	release   func()
}

// Release removes the command's own folders, Upper among them. Call it once.
func (e Exit) Release() {
	if e.release != nil {
		e.release()
	}
}
