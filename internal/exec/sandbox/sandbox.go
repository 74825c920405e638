// Package sandbox starts one command, confined as well as the machine allows,
// and returns when its whole process tree is dead.
//
// Start at [Sandbox.Run]. A view says what a command may touch, each level's
// file turns that into its own terms, and package helper applies them. Timeouts,
// output capture, secrets and what becomes of its writes are left to the caller.
package sandbox

import (
	"errors"
	"io"
	"sync"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/sandbox/proxy"
	"example.com/verify/internal/exec/trace"
	"example.com/verify/internal/toolneeds"
	"example.com/verify/result"
)

// An error from [Sandbox.Run] means that nothing ran. These can be told apart with [errors.Is].
var (
	// ErrUnavailable means that the level cannot be set up on this machine.
	ErrUnavailable = errors.New("no sandbox")
	// ErrStateFolder means that the command's own folders could not be made.
	ErrStateFolder = errors.New("set up the sandbox")
	// ErrNotExecutable means that the system would not start the program.
	ErrNotExecutable = errors.New("cannot execute")
)

// Host is what a sandbox knows of its caller.
type Host struct {
	// Env is the caller's environment.
	Env []string
	// Tools say what the build tools need of the machine.
	Tools []toolneeds.Tool
	// StateDir and BuildDir hold our state and the build trees. Commands see only their own folders in them.
	StateDir, BuildDir string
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

// A Spec is one command and what it may touch. All paths are absolute.
type Spec struct {
	// Program has been looked up already.
	Program   string
	Argv, Env []string
	// PassEnv names the variables of Env that the configuration asked for as the caller has them.
	PassEnv []string
	// Root and Dir have their links resolved.
	Root, Dir string
	// ReadOnly keeps the command from writing in Root.
	ReadOnly bool
	// Tree is nil for a command that runs in the project itself.
	Tree *Tree
	// Trace asks for [Exit.Trace]. Parts is as in [trace.Options].
	Trace bool
	Parts string
	// Worker may be nil. It has no effect but under [KeepWorkers].
	Worker *Worker
	// Scratch is where the command may have a folder of its own, until [Exit.Release].
	Scratch string
	// Spares is a lasting folder, on the same disk, for emptied scratch folders. It may be "".
	Spares string
	// HomeCache is the lasting folder that is shown as ~/.cache.
	HomeCache string
	// Any of these may be missing, and missing Caches are created. GitDirs are the project's
	// own. They are read-only, and in a build tree out of sight.
	GitDirs, Reads, Caches, Sockets []string
	// Rest is set for a command that runs in a project below the top of its repository.
	Rest *RestOfRepository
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
	// Trace is never nil, and is incomplete where the command could not be traced.
	Trace *trace.Trace
	// PlaceOf classifies a path of the trace that lies outside the project.
	PlaceOf func(path string) Place
	// ToolFolders lists the toolchains and `reads` that the command could use.
	ToolFolders func() []string
	// Connections lists what the proxy allowed and refused.
	Connections []proxy.Decision
	// TriedNetwork says that it tried to reach a network that it does not have.
	TriedNetwork bool

	temporary string
	release   func()
}

// Release removes the command's own folders. Call it once.
func (e Exit) Release() {
	if e.release != nil {
		e.release()
	}
}
