//go:build linux

package sandbox

import (
	"slices"
	"strings"
	"testing"

	"example.com/verify/dsl"
)

func limits(l dsl.Limits) option { return func(s *Spec) { s.Limits = l } }

func TestProcessStorm(t *testing.T) {
	eachLevel(t, allLevels, func(t *testing.T, m *machine) {
		const storm = takeLock + "for i in $(seq 40); do setsid sleep 30 & done; "
		for _, script := range []string{storm + "wait", storm + "exit 0"} {
			o := m.run(script, limits(dsl.Limits{Processes: 20}))
			if o.Breach != "limits.processes (20)" || o.Stopped || !m.treeIsDead() {
				t.Errorf("exit = %+v, dead = %v", o.Exit, m.treeIsDead())
			}
		}
		m.passes(storm+"sleep 0.1", limits(dsl.Limits{Processes: 60}))
	})
}

func TestMemoryIsSummedOverTheTree(t *testing.T) {
	eachLevel(t, allLevels, func(t *testing.T, m *machine) {
		o := m.run("$PLAY hog & setsid $PLAY hog & wait", limits(dsl.Limits{Memory: 250 << 20}))
		if o.Breach != "limits.memory (250 MiB)" || o.Usage.PeakMemoryBytes < 250<<20 || o.Usage.CPUMs == 0 {
			t.Errorf("exit = %+v", o.Exit)
		}
		m.passes(`test "$(ulimit -v)" = unlimited`, limits(dsl.Limits{Memory: 250 << 20}))
	})
}

func TestTheHelpersMemoryDoesNotCount(t *testing.T) {
	eachLevel(t, allLevels, func(_ *testing.T, m *machine) {
		m.passes("exec sleep 0.05", limits(dsl.Limits{Memory: 5 << 20}))
	})
}

func TestSharedMemoryFilesCount(t *testing.T) {
	t.Parallel()
	const hog = "head -c 120M /dev/zero >/dev/shm/hog; sleep 30"
	o := newMachine(t, namespaces).run(hog, limits(dsl.Limits{Memory: 100 << 20}))
	contains(t, o.Breach, "limits.memory")
}

func TestDisk(t *testing.T) {
	eachLevel(t, allLevels, func(t *testing.T, m *machine) {
		small := limits(dsl.Limits{Disk: 4 << 20})
		m.write("there before", strings.Repeat("x", 5<<20))
		for _, script := range []string{
			`head -c 5M /dev/zero >$TMPDIR/big`,
			`for i in 1 2 3 4 5; do head -c 1M /dev/zero >$TMPDIR/$i; done; sleep 30`,
			// Other programs may free space meanwhile, so this one keeps writing.
			`for i in $(seq 100); do head -c 2M /dev/zero >big$i; sleep 0.1; done`,
		} {
			if o := m.run(script, small); o.Breach != "limits.disk (4.0 MiB)" || o.Stopped {
				t.Errorf("`%s` gave %+v", script, o.Exit)
			}
		}
		m.passes("sleep 0.05")
		m.passes("head -c 3M /dev/zero >fits; truncate -s 1G sparse", small)
	})
}

func TestCPUs(t *testing.T) {
	eachLevel(t, allLevels, func(t *testing.T, m *machine) {
		o := m.passes("nproc", limits(dsl.Limits{CPUs: 1}))
		if o.output != "1\n" || slices.Contains(o.Sandbox.Unenforced, "cpus") {
			t.Errorf("nproc = %q, exit = %+v", o.output, o.Exit)
		}
		if m.level != none {
			m.denies("taskset ffffffff true", limits(dsl.Limits{CPUs: 1}))
		}
	})
}
