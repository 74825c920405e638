//go:build linux

package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/verify/internal/testenv"
)

// A runner is a command in a race.
type runner struct {
	field
	name string
	argv []string
	// before is a shell line that runs first, and is not timed.
	before string
}

func (f field) command(line string) runner {
	r := runner{field: f, argv: strings.Fields(line)}
	if r.name = r.argv[0]; r.name == "verify" {
		r.argv[0] = f.verify
	}
	// The peers are not on PATH, where a sandbox would have to show their folders.
	for _, dir := range filepath.SplitList(os.Getenv("VERIFY_BENCH_PEERS")) {
		if path, err := exec.LookPath(filepath.Join(dir, r.argv[0])); err == nil {
			r.argv[0] = path
		}
	}
	return r
}

func (f field) script(name, line string) runner {
	return runner{field: f, name: name, argv: []string{"sh", "-c", line}}
}

func (r runner) after(line string) runner {
	r.before = line
	return r
}

func (r runner) named(name string) runner {
	r.name = name
	return r
}

// run returns how long it took, and the peak memory of its largest process in MiB.
func (r runner) run() (time.Duration, float64) {
	if r.before != "" {
		r.shell(r.before)
	}
	cmd := exec.Command(r.argv[0], r.argv[1:]...)
	cmd.Dir, cmd.Env = r.root, r.env
	var stderr strings.Builder
	cmd.Stderr = &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		r.Fatalf("%q: %v\n%s", r.argv, err, &stderr)
	}
	return time.Since(began), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

// race runs ours and its peers turn about, after two rounds to warm up. It reports each
// median, ours as a ratio to each peer's, and verify's peak memory.
func race(ours runner, peers ...runner) {
	all := append([]runner{ours}, peers...)
	for _, r := range slices.Concat(all, all) {
		testenv.NeedPrograms(r.B, r.argv[0])
		r.run()
	}
	times, peaks := make([][]time.Duration, len(all)), make([]float64, len(all))
	for ours.Loop() {
		for i, r := range all {
			// What one leaves the kernel to clean up is not for the next to pay.
			time.Sleep(50 * time.Millisecond)
			took, peak := r.run()
			times[i], peaks[i] = append(times[i], took), max(peaks[i], peak)
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[len(times[i])/2].Seconds() * 1000 }
	ours.ReportMetric(0, "ns/op")
	for i, r := range all {
		if ours.ReportMetric(median(i), r.name+"-ms"); i > 0 {
			ours.ReportMetric(median(0)/median(i), "x-"+r.name)
		}
		if r.argv[0] == r.verify {
			ours.ReportMetric(peaks[i], r.name+"-MiB")
		}
	}
}
