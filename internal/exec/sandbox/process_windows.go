package sandbox

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/sandbox/helper"
	"example.com/verify/internal/exec/trace"
	"example.com/verify/result"
)

// Windows needs no helper process: a job object holds the tree, and kills it
// when our handle closes.
type process struct {
	object windows.Handle
	leader *os.Process
}

// helpers is nothing here, where a job object does a helper's work.
type helpers struct{}

// dismiss is never called, since no worker stays here.
func (*process) dismiss() {}

// Warm does nothing.
func (*Sandbox) Warm(context.Context, dsl.Network, int) {}

// CloseIdleHelpers does nothing.
func (*Sandbox) CloseIdleHelpers() {}

// accounting is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION. Times are in units of 100 ns.
type accounting struct {
	userTime, kernelTime, _, _ int64
	_, _, activeProcesses, _   uint32
}

func (s *Sandbox) execute(ctx context.Context, j *job) (Exit, error) {
	if err := checkBatchArguments(j); err != nil {
		return Exit{}, err
	}
	j.provide("TEMP", j.temporary)
	j.provide("TMP", j.temporary)
	out, err := newOutput(j.Stdout, j.Stderr)
	if err != nil {
		return Exit{}, err
	}
	defer out.drain()
	object, err := newJobObject(j.Limits.CPUs)
	if err != nil {
		return Exit{}, fmt.Errorf("create a job object: %w", err)
	}
	defer windows.CloseHandle(object)
	p := &process{object: object}
	if err := p.start(j, out); err != nil {
		return Exit{}, err
	}
	return p.follow(ctx, j), nil
}

// checkBatchArguments refuses what cmd.exe, which runs mvn.cmd and npm.cmd, would read as syntax.
func checkBatchArguments(j *job) error {
	if ext := strings.ToLower(filepath.Ext(j.Program)); ext != ".bat" && ext != ".cmd" {
		return nil
	}
	isSpecial := func(arg string) bool { return strings.ContainsAny(arg, "\"%!&|<>^\r\n") }
	if i := slices.IndexFunc(j.Argv, isSpecial); i >= 0 {
		return fmt.Errorf("%w %s: a batch file cannot be given %q safely", ErrNotExecutable, j.Program, j.Argv[i])
	}
	return nil
}

func newJobObject(cpus int) (windows.Handle, error) {
	object, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if cpus > 0 && cpus < min(runtime.NumCPU(), bits.UintSize) {
		limits.BasicLimitInformation.LimitFlags |= windows.JOB_OBJECT_LIMIT_AFFINITY
		limits.BasicLimitInformation.Affinity = 1<<cpus - 1
	}
	_, err = windows.SetInformationJobObject(object, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		_ = windows.CloseHandle(object)
	}
	return object, err
}

// start puts the command in the job before it can run, and so before it has children.
func (p *process) start(j *job, out *output) error {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer null.Close()
	argv := append([]string{j.Program}, j.Argv[min(1, len(j.Argv)):]...)
	p.leader, err = os.StartProcess(j.Program, argv, &os.ProcAttr{
		Dir: j.Dir, Env: j.env, Files: []*os.File{null, out.ends[0], out.ends[1]},
		Sys: &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP},
	})
	if errors.Is(err, windows.ERROR_FILENAME_EXCED_RANGE) {
		err = syscall.E2BIG
	}
	if err != nil {
		return fmt.Errorf("%w %s: %w", ErrNotExecutable, j.Program, err)
	}
	if err := p.enlist(); err != nil {
		_ = p.leader.Kill()
		_, _ = p.leader.Wait()
		return fmt.Errorf("put the command in a job object: %w", err)
	}
	return nil
}

func (p *process) enlist() error {
	const rights = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE | windows.PROCESS_SUSPEND_RESUME
	handle, err := windows.OpenProcess(rights, false, uint32(p.leader.Pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(handle)
	if err := windows.AssignProcessToJobObject(p.object, handle); err != nil {
		return err
	}
	resume := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")
	if status, _, _ := resume.Call(uintptr(handle)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// follow kills the tree without a warning, since Windows has no TERM.
func (p *process) follow(ctx context.Context, j *job) Exit {
	exit := Exit{Trace: &trace.Trace{}}
	codes := make(chan int, 1)
	go func() {
		state, _ := p.leader.Wait()
		codes <- state.ExitCode()
	}()
	poll := time.NewTicker(100 * time.Millisecond)
	defer poll.Stop()
	for done, running := ctx.Done(), true; running; {
		select {
		case exit.Code = <-codes:
			running = false
		case <-done:
			done, exit.Stopped = nil, true
		case <-poll.C:
		}
		if _, breach := p.measure(j); breach != 0 && exit.Breach == "" {
			exit.Breach = describeBreach(breach, j.Limits)
		}
		if !running || exit.Stopped || exit.Breach != "" {
			_ = windows.TerminateJobObject(p.object, 1)
		}
	}
	for deadline := time.Now().Add(helper.Grace); p.account().activeProcesses > 0 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	exit.Usage, _ = p.measure(j)
	return exit
}

func (p *process) account() accounting {
	var a accounting
	_ = windows.QueryInformationJobObject(p.object, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&a)), uint32(unsafe.Sizeof(a)), nil)
	return a
}

func (p *process) measure(j *job) (result.Usage, helper.Limit) {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	_ = windows.QueryInformationJobObject(p.object, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)), nil)
	a := p.account()
	usage := result.Usage{PeakMemoryBytes: int64(limits.PeakJobMemoryUsed), CPUMs: (a.userTime + a.kernelTime) / 10_000}
	switch {
	case j.Limits.Processes > 0 && int(a.activeProcesses) > j.Limits.Processes:
		return usage, helper.Processes
	case j.Limits.Memory > 0 && usage.PeakMemoryBytes > j.Limits.Memory:
		return usage, helper.Memory
	default:
		return usage, 0
	}
}
