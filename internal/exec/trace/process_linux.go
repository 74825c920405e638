package trace

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// maxThreads bounds the descriptors that a table holds.
const maxThreads = 256

// A role is what a process is to its command.
type role struct {
	// part names the part that it belongs to, or is "".
	part string
	// walks means that its program is one of [Options.Walkers].
	walks bool
	// orphaned means that its parent has ended, so that it may belong to any part.
	orphaned bool
}

// A processTable knows the role of each thread of a command.
type processTable struct {
	Options
	// first is the command's first process.
	first   int
	threads map[int]thread
}

type thread struct {
	role
	// folder is its open folder in /proc, which tells it from a later thread with its number.
	folder int
}

// newProcessTable returns nil if no process of the command can have a role.
func newProcessTable(opts Options) *processTable {
	isWalker := func(word string) bool { return slices.Contains(opts.Walkers, path.Base(word)) }
	if opts.Parts == "" && !isWalker(opts.Program) && !slices.ContainsFunc(opts.Argv, isWalker) {
		return nil
	}
	return &processTable{Options: opts, threads: map[int]thread{}}
}

func (t thread) isAlive() bool { return unix.Faccessat(t.folder, "stat", unix.F_OK, 0) == nil }

// roleOf returns the role of a thread that waits for our answer, or of one of its ancestors.
func (p *processTable) roleOf(tid int) role {
	if known, ok := p.threads[tid]; ok && known.isAlive() {
		return known.role
	}
	p.forget(tid)
	folder, err := unix.Open(procPath(tid, ""), unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return role{orphaned: true}
	}
	r := p.find(tid)
	if len(p.threads) >= maxThreads {
		p.forgetEnded()
	}
	if len(p.threads) >= maxThreads {
		_ = unix.Close(folder)
	} else {
		p.threads[tid] = thread{r, folder}
	}
	return r
}

func (p *processTable) find(tid int) role {
	var r role
	switch process, parent := processAndParent(tid); {
	case process <= 1:
		return role{orphaned: true}
	case process != tid:
		return p.roleOf(process)
	case process != p.first:
		r = p.roleOf(parent)
	}
	program, _ := os.Readlink(procPath(tid, "exe"))
	script, _ := os.ReadFile(procPath(tid, "comm")) // for one with #!, exe is its interpreter
	r.walks = slices.Contains(p.Walkers, path.Base(program)) ||
		slices.Contains(p.Walkers, strings.TrimSpace(string(script)))
	if startsPart, _ := path.Match(p.Parts, path.Base(program)); startsPart && r.part == "" && !r.orphaned {
		r.part = startingFolder(tid)
		r.orphaned = r.part == ""
	}
	return r
}

// willExec is told of a thread that is about to start another program. One of a part stays in it.
func (p *processTable) willExec(tid int) {
	process, _ := processAndParent(tid)
	if known := p.threads[process]; known.part != "" {
		known.walks = false
		p.threads[process] = known
		return
	}
	p.forget(tid)
	p.forget(process)
}

func (p *processTable) forget(tid int) {
	if known, ok := p.threads[tid]; ok {
		_ = unix.Close(known.folder)
		delete(p.threads, tid)
	}
}

func (p *processTable) forgetEnded() {
	for tid, known := range p.threads {
		if !known.isAlive() {
			p.forget(tid)
		}
	}
}

func (p *processTable) close() {
	for tid := range p.threads {
		p.forget(tid)
	}
}

func procPath(tid int, name string) string { return "/proc/" + strconv.Itoa(tid) + "/" + name }

// processAndParent returns a thread's process and the parent of that, or zeros.
func processAndParent(tid int) (process, parent int) {
	status, _ := os.ReadFile(procPath(tid, "status"))
	field := func(name string) int {
		_, rest, _ := strings.Cut(string(status), "\n"+name+":\t")
		value, _, _ := strings.Cut(rest, "\n")
		number, _ := strconv.Atoi(value)
		return number
	}
	return field("Tgid"), field("PPid")
}

// startingFolder returns the PWD that a process was started with. Unlike its working folder, that does not change.
func startingFolder(tid int) string {
	environment, _ := os.ReadFile(procPath(tid, "environ"))
	for entry := range bytes.SplitSeq(environment, []byte{0}) {
		if folder, ok := bytes.CutPrefix(entry, []byte("PWD=")); ok {
			return string(folder)
		}
	}
	return ""
}
