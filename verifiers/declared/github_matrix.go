package declared

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A row holds the values of one job of a matrix, by the name of each axis. GitHub ignores the case of those.
type row map[string]node

// matrixRows returns the contexts of each row of a job's matrix, the one most like this machine first.
func (r *Reader) matrixRows(job node, values contexts, s scope) []contexts {
	matrix := job.get("strategy", "matrix")
	if !matrix.exists() {
		return []contexts{values}
	}
	rows := []row{{}}
	for _, axis := range matrix.entries() {
		if axis.key == "include" || axis.key == "exclude" {
			continue
		}
		var product []row
		for _, old := range rows {
			for _, item := range axis.list() {
				product = append(product, old.with([]entry{{axis.key, item}}))
			}
		}
		if rows = product; len(rows) > 16*maxRows {
			r.refuse(matrix.location(), "a matrix has more than %d rows", maxRows)
			return nil
		}
	}
	for _, excluded := range matrix.get("exclude").list() {
		rows = slices.DeleteFunc(rows, func(w row) bool { return excluded.isMapping() && w.agrees(excluded, nil) })
	}
	rows = include(rows, matrix)
	var all []contexts
	for _, w := range rows[:min(len(rows), maxRows)] {
		c := maps.Clone(values)
		if !matrix.isMapping() || matrix.get("include").text() != "" {
			c["matrix"] = unknownValue("matrix")
		}
		for axis, item := range w {
			c.define("matrix."+axis, item, s, 0)
		}
		all = append(all, c)
	}
	slices.SortStableFunc(all, func(a, b contexts) int {
		return cmp.Or(cmp.Compare(a.oddness(job, s), b.oddness(job, s)), cmp.Compare(b.nodeVersion(), a.nodeVersion()))
	})
	return all
}

// include extends the rows that agree with an entry, and adds it as a row if none does.
func include(rows []row, matrix node) []row {
	isAxis := func(key string) bool {
		return slices.ContainsFunc(matrix.entries(), func(axis entry) bool { return strings.EqualFold(axis.key, key) })
	}
	original := len(rows)
	if len(matrix.entries()) == 1 && matrix.get("include").isList() {
		rows, original = nil, 0
	}
	for _, extra := range matrix.get("include").list() {
		used := false
		for i, w := range rows[:original] {
			if w.agrees(extra, isAxis) {
				rows[i], used = w.with(extra.entries()), true
			}
		}
		if !used && len(rows) < maxRows {
			rows = append(rows, row{}.with(extra.entries()))
		}
	}
	return rows
}

func (w row) with(entries []entry) row {
	w = maps.Clone(w)
	for _, e := range entries {
		w[strings.ToLower(e.key)] = e.node
	}
	return w
}

// agrees reports whether the row has the values of a mapping, for the keys that count. Nil counts all.
func (w row) agrees(mapping node, counts func(key string) bool) bool {
	return !slices.ContainsFunc(mapping.entries(), func(e entry) bool {
		return (counts == nil || counts(e.key)) && !fits(w[strings.ToLower(e.key)], e.node)
	})
}

// fits reports whether a value of a matrix is the one that is wanted. Of a mapping, only the keys that are given count.
func fits(value, wanted node) bool {
	if !wanted.isMapping() {
		return !value.isMapping() && slices.Equal(value.texts(), wanted.texts())
	}
	return all(wanted.entries(), func(e entry) bool { return value.get(e.key).text() == e.text() })
}

// system returns the operating system of a job, as runner.os spells it.
func (c contexts) system(job node, s scope) string {
	return systemOf(c.fill(strings.Join(job.get("runs-on").texts(), " "), s))
}

// systemOf returns the system that the labels of a runner name.
func systemOf(labels string) string {
	switch labels = strings.ToLower(labels); {
	case strings.Contains(labels, "bsd"):
		return "BSD"
	case strings.Contains(labels, "windows"):
		return "Windows"
	case strings.Contains(labels, "macos"):
		return "macOS"
	}
	return "Linux"
}

// nameArmRunner adds an entry for a job whose labels ask for that processor. A row of a matrix has its own entry.
func nameArmRunner(s scope, labels []string, job []*Check) []*Check {
	runner := strings.Join(labels, " ")
	if !hasAny(splitName(runner), "arm arm64 aarch64") || strings.Contains(runner, "${{") ||
		!slices.ContainsFunc(job, isRunnableCheck) {
		return job
	}
	return append(job, s.jobNote(DescribeJob(s.job), "its commands run on this machine, and not on "+runner))
}

// systemObstacle says why a job for a system cannot run on this machine, or returns "".
func (r *Reader) systemObstacle(system string) string {
	if system == "Linux" || system == "macOS" && r.tree.OS == "darwin" {
		return ""
	}
	return runsOn + system
}

const runsOn = "CI runs it on "

// IsOnOtherSystem reports whether it is left out because its whole job is for another operating system.
func (c *Check) IsOnOtherSystem() bool { return strings.HasPrefix(c.Obstacle, runsOn) }

// oddness is low for a row that runs on Linux with ordinary tools.
func (c contexts) oddness(job node, s scope) int {
	n := 0
	if c.system(job, s) != "Linux" {
		n = 100
	}
	const odd = "nightly beta dev head tip pypy pypy3 jruby lowest min minimal oldest msrv pinned " +
		"arm arm64 armv7 aarch64 i686 i386 386 32 m32 32bit wasm32 musl clang " +
		"riscv riscv64 riscv64gc s390x ppc64le powerpc64le loongarch64 mips android freebsd netbsd"
	for name, v := range c {
		switch {
		case !strings.HasPrefix(name, "matrix."):
		case hasAny(splitName(v.text), odd), v.text == "x86",
			strings.HasPrefix(v.text, "gcc-"), strings.HasPrefix(v.text, "g++-"):
			n++
		case v.text == "stable":
			n--
		}
	}
	return n
}

// nodeVersion returns the major version of Node.js in a row, or 0. The row of the latest is best: an older
// Node says that it lacks an option, while a later one fails in words that blame the code.
func (c contexts) nodeVersion() int {
	version := cmp.Or(c["matrix.node"].text, c["matrix.node-version"].text, c["matrix.node_version"].text)
	major, _, _ := strings.Cut(version, ".")
	n, _ := strconv.Atoi(major)
	return n
}

// matrixValues returns the values of a row, each as "os=windows-latest".
func (c contexts) matrixValues() []string {
	var values []string
	for name, v := range c {
		if axis, isAxis := strings.CutPrefix(name, "matrix."); isAxis && v.text != "" {
			values = append(values, axis+"="+v.text)
		}
	}
	return values
}
