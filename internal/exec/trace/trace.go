// Package trace records which paths a command's processes use. On Linux the kernel stops
// each system call that names a path until we have read that path (seccomp_unotify(2)).
// Start at [Listen] and [Trace.Resolve].
//
// The sandbox installs the filter. What a path means for a cache key is left to the engine.
package trace

import (
	"bufio"
	"io"
	"os"
	"path"
	"strings"

	"example.com/verify/internal/files"
)

// A Use is a set of the ways in which a path was used. An attempt counts, whether or not it succeeded.
type Use uint16

// The uses.
const (
	// Stat asks whether the path exists, and for its metadata.
	Stat Use = 1 << iota
	// Read opens a file or lists a folder.
	Read
	// Write creates, changes, moves or removes it.
	Write
	// Exec starts it as a program.
	Exec
	// List opens it as a folder. It comes with Read.
	List
	// Walk learns only that the file is there, and its type. It is access(2), a Stat by one of
	// [Options.Walkers], or one that follows the search for a path below the file.
	Walk
	// move renames it, or something else to it. It comes with Write.
	move
	// replace is a write that leaves nothing of the old content, so that a later read is no input.
	replace
)

// Reads reports whether the content was used.
func (u Use) Reads() bool { return u&(Read|Exec) != 0 }

// Writes reports whether the path may have been changed.
func (u Use) Writes() bool { return u&Write != 0 }

// OnlyWrites reports whether nothing was learnt of what was there before.
func (u Use) OnlyWrites() bool { return u&(Stat|Walk|Read|Exec) == 0 }

// Moves reports whether the path, with all that is below it, may have been renamed.
func (u Use) Moves() bool { return u&move != 0 }

// Uses maps paths to how they were used.
type Uses map[string]Use

// Add adds the uses of another command.
func (u Uses) Add(other Uses) {
	for name, use := range other {
		u[name] |= use
	}
}

// maxPaths bounds the memory of a trace. A command that uses more counts as not traced.
const maxPaths = 1_000_000

// Options say what is known of a command before it starts.
type Options struct {
	// Program is the path of its first program, and Argv its command.
	Program string
	Argv    []string
	// Walkers name the programs that ask for the size and time of every file that they come upon, and
	// whose results do not depend on those.
	Walkers []string
	// Parts is a pattern for the names of programs. Each process that runs one is traced apart too,
	// with all that it starts. It may be "".
	Parts string
	// Before is told each absolute path, and the call that names it waits meanwhile. It may be nil.
	Before func(path string)
}

// A Trace is what one command did. The zero value is that of a command that was not traced.
type Trace struct {
	// Complete is false if the command may have used paths that are not listed.
	Complete bool
	// Parts holds a trace for each process that [Options.Parts] matched, by the PWD that it was started
	// with. Under "" is that of all other processes. It is nil if they could not be told apart.
	Parts map[string]*Trace
	// Started lists the programs that its processes tried to start. Their arguments may hold secrets.
	Started []Start
	// paths are absolute, as the command wrote them: not clean, and with links unresolved.
	paths Uses
	// links holds the targets of the links that the command made, which may be gone by now.
	links map[string]string
}

// A Start is a command line, and the absolute path of the folder that it was run in.
type Start struct {
	Argv []string
	Dir  string
	// Redirected means that not all that it prints goes straight to the command's own output.
	Redirected bool
}

// New returns a complete trace of a command that has only started its program.
func New(program string) *Trace {
	return &Trace{Complete: true, paths: Uses{program: Exec}, links: map[string]string{}}
}

// Add notes a use of an absolute path.
func (t *Trace) Add(name string, use Use) {
	known := t.paths[name]
	if known&replace != 0 && !known.Reads() {
		use &^= Read
	}
	switch {
	case len(t.paths) >= maxPaths || throughProc(name):
		t.Complete = false
	case known|use != known:
		t.paths[name] = known | use
	}
}

// throughProc reports whether a path leads on from a link of /proc, which we cannot follow afterwards.
func throughProc(name string) bool {
	if !strings.HasPrefix(name, "/proc/") && !strings.HasPrefix(name, "/dev/fd/") {
		return false
	}
	_, belowDescriptor, _ := strings.Cut(name, "/fd/")
	return strings.Contains(strings.Trim(belowDescriptor, "/"), "/") ||
		strings.Contains(name, "/cwd/") || strings.Contains(name, "/root/")
}

// Resolve returns the clean paths that were used. A link counts as looked at, and its target as
// used. So does the interpreter of a script, which the kernel opens unseen. onHost says where
// we find a path that the command saw.
func (t *Trace) Resolve(onHost func(string) string) Uses {
	r := resolver{made: t.links, onHost: onHost, targets: map[string]string{}, uses: Uses{}}
	for name, use := range t.paths {
		resolved := r.use(name, use&^replace)
		for range maxInterpreters {
			if use&Exec == 0 {
				break
			}
			name = interpreterOf(onHost(resolved))
			if name == "" {
				break
			}
			resolved = r.use(name, Exec)
		}
	}
	return r.uses
}

// The kernel follows this many links in a path, and this many scripts that interpret each other.
const (
	maxLinks        = 40
	maxInterpreters = 4
)

type resolver struct {
	made   map[string]string
	onHost func(string) string
	// targets remembers each path looked at: a link's target, or "" for anything else.
	targets map[string]string
	uses    Uses
}

// use records a use of the path that a name leads to, and returns that path.
func (r *resolver) use(name string, use Use) string {
	resolved := "/"
	for rest, links := name, 0; rest != "" && links <= maxLinks; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		next := path.Join(resolved, part)
		target := r.target(next)
		if target == "" {
			resolved = next
			continue
		}
		links++
		if rest == "" {
			r.uses[next] |= use & Write // as when a link is removed
		}
		r.uses[next] |= Stat
		if path.IsAbs(target) {
			resolved = "/"
		}
		rest = strings.TrimSuffix(target+"/"+rest, "/")
	}
	r.uses[resolved] |= use
	return resolved
}

func (r *resolver) target(name string) string {
	target, known := r.targets[name]
	if known || strings.HasPrefix(name, "/proc/") || strings.HasPrefix(name, "/dev/") {
		return target
	}
	target, known = r.made[name]
	if !known {
		target, _ = os.Readlink(r.onHost(name))
	}
	r.targets[name] = target
	return target
}

// interpreterOf returns the program on the #! line of a script, or "".
func interpreterOf(script string) string {
	file, _, err := files.OpenRegular(script)
	if err != nil {
		return ""
	}
	defer file.Close()
	line, _ := bufio.NewReaderSize(io.LimitReader(file, 256), 256).ReadString('\n')
	line, isScript := strings.CutPrefix(line, "#!")
	if words := strings.Fields(line); isScript && len(words) > 0 && path.IsAbs(words[0]) {
		return words[0]
	}
	return ""
}
