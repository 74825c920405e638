package declared

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// maxRows is GitHub's own limit on a matrix.
const maxRows = 256

// A row holds the values of one job of a matrix, by the name of each axis.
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
	slices.SortStableFunc(all, func(a, b contexts) int { return cmp.Compare(a.oddness(job, s), b.oddness(job, s)) })
	return all
}

// include extends the rows that agree with an entry, and adds it as a row if none does.
func include(rows []row, matrix node) []row {
	isAxis := func(key string) bool { return matrix.get(key).exists() }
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
		w[e.key] = e.node
	}
	return w
}

// agrees reports whether the row has the values of a mapping, for the keys that count. Nil counts all.
func (w row) agrees(mapping node, counts func(key string) bool) bool {
	return !slices.ContainsFunc(mapping.entries(), func(e entry) bool {
		return (counts == nil || counts(e.key)) && w[e.key].text() != e.text()
	})
}

// system returns the operating system of a job, as runner.os spells it.
func (c contexts) system(job node, s scope) string {
	labels := strings.ToLower(c.fill(strings.Join(job.get("runs-on").texts(), " "), s))
	switch {
	case strings.Contains(labels, "windows"):
		return "Windows"
	case strings.Contains(labels, "macos"):
		return "macOS"
	}
	return "Linux"
}

// oddness is low for a row that runs on Linux with ordinary tools.
func (c contexts) oddness(job node, s scope) int {
	n := 0
	if c.system(job, s) != "Linux" {
		n = 100
	}
	const odd = "nightly beta dev head tip pypy jruby lowest min minimal oldest msrv arm aarch64 i686 wasm32 musl"
	for name, v := range c {
		if strings.HasPrefix(name, "matrix.") && hasAny(splitName(v.text), odd) {
			n++
		}
	}
	return n
}

// oneRow keeps the commands of the first row, and those of later rows that run other programs or run elsewhere.
// A command that differs only in its arguments is named as left out.
func oneRow(rows [][]*Check) []*Check {
	if len(rows) == 1 {
		return rows[0]
	}
	var kept []*Check
	commands, kinds := map[string]bool{}, map[string]int{}
	for i, checks := range rows {
		isNew := func(c *Check) bool { return c.Role.IsCheck() && kinds[c.kind()] == 0 && c.Obstacle == "" }
		addsChecks := slices.ContainsFunc(checks, isNew)
		for _, c := range checks {
			firstRow := kinds[c.kind()]
			switch {
			case i > 0 && commands[c.signature()], i > 0 && !c.Role.IsCheck() && !addsChecks:
				continue
			case firstRow != 0 && firstRow != i+1 && c.Role.IsCheck():
				c.block("it belongs to another row of the matrix")
			case c.Obstacle == "":
				kinds[c.kind()] = i + 1
			}
			commands[c.signature()] = true
			kept = append(kept, c)
		}
	}
	return kept
}

// block gives a command an obstacle, and forgets what it calls.
func (c *Check) block(obstacle string) {
	c.Obstacle, c.Calls, c.unread = cmp.Or(c.Obstacle, obstacle), nil, false
}

// kind is the same for commands that run the same programs in the same place.
func (c *Check) kind() string {
	return c.describe(func(leaf *Check) string { return string(leaf.Role) + " " + append(leaf.Tool, "")[0] })
}

// signature is the same for commands that check the same.
func (c *Check) signature() string {
	return c.describe(func(leaf *Check) string { return leaf.Script + ShellLine(leaf.Tool) })
}

func (c *Check) describe(describe func(leaf *Check) string) string {
	lines := []string{c.Script}
	for _, leaf := range c.Leaves() {
		if leaf.Role.IsCheck() || !c.Role.IsCheck() {
			lines = append(lines, leaf.Dir+" "+describe(leaf))
		}
	}
	return strings.Join(lines, "\n")
}
