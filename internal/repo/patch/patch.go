// Package patch writes the difference between two texts as a unified diff.
package patch

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"

	"example.com/verify/internal/repo/git"
	"example.com/verify/result"
)

const (
	contextLines = 3
	// Past either bound a patch is still right, but not the shortest.
	maxDiffLines = 200_000
	maxDiffTime  = time.Second
)

// Between returns the edit that turns before into after, and how many lines it
// adds and deletes. `git apply` takes the patch in the project's root. A nil
// before stands for a new file. Binary content has no patch and no lines.
func Between(path string, before, after []byte) (fix result.Fix, changedLines int) {
	fix.Edits = []result.Edit{}
	if bytes.Equal(before, after) || isBinary(before) || isBinary(after) {
		return fix, 0
	}
	old := slices.Collect(strings.Lines(string(before)))
	fix.Edits = lineEdits(old, slices.Collect(strings.Lines(string(after))))
	for _, edit := range fix.Edits {
		changedLines += edit.Deleted + countLines(edit.Text)
	}

	var patch strings.Builder
	from := headerName("a/" + path)
	if before == nil {
		from = "/dev/null"
	}
	// With a "diff --git" line, paths would count from the repository's top.
	fmt.Fprintf(&patch, "--- %s\n+++ %s\n", from, headerName("b/"+path))
	shift := 0
	for edits := fix.Edits; len(edits) > 0; {
		n := 1
		for n < len(edits) && edits[n].Line-edits[n-1].Line-edits[n-1].Deleted <= 2*contextLines {
			n++
		}
		shift += writeHunk(&patch, old, edits[:n], shift)
		edits = edits[n:]
	}
	fix.Patch = patch.String()
	return fix, changedLines
}

// isBinary applies git's own test.
func isBinary(data []byte) bool { return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0 }

func countLines(text string) (n int) {
	for range strings.Lines(text) {
		n++
	}
	return n
}

func lineEdits(before, after []string) []result.Edit {
	line := 1
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after, line = before[1:], after[1:], line+1
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	if len(before)+len(after) > maxDiffLines {
		return []result.Edit{{Line: line, Deleted: len(before), Text: strings.Join(after, "")}}
	}
	var edits []result.Edit
	for _, chunk := range diff.DoWithTimeout(strings.Join(before, ""), strings.Join(after, ""), maxDiffTime) {
		lines := countLines(chunk.Text)
		if chunk.Type == diffmatchpatch.DiffEqual || lines == 0 {
			line += lines
			continue
		}
		if n := len(edits); n == 0 || edits[n-1].Line+edits[n-1].Deleted != line {
			edits = append(edits, result.Edit{Line: line})
		}
		if edit := &edits[len(edits)-1]; chunk.Type == diffmatchpatch.DiffInsert {
			edit.Text += chunk.Text
		} else {
			edit.Deleted += lines
			line += lines
		}
	}
	return edits
}

// writeHunk writes edits that lie close together. Earlier hunks have moved
// them down by shift lines, and it returns how far they move the later ones.
func writeHunk(patch *strings.Builder, old []string, edits []result.Edit, shift int) (grown int) {
	var body strings.Builder
	write := func(mark string, lines []string) {
		for _, line := range lines {
			body.WriteString(mark + line)
			if !strings.HasSuffix(line, "\n") {
				body.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	start := max(edits[0].Line-1-contextLines, 0)
	at := start
	for _, edit := range edits {
		added := slices.Collect(strings.Lines(edit.Text))
		write(" ", old[at:edit.Line-1])
		at = edit.Line - 1 + edit.Deleted
		write("-", old[edit.Line-1:at])
		write("+", added)
		grown += len(added) - edit.Deleted
	}
	end := min(at+contextLines, len(old))
	write(" ", old[at:end])
	fmt.Fprintf(patch, "@@ -%s +%s @@\n%s", lineRange(start, end-start), lineRange(start+shift, end-start+grown), &body)
	return grown
}

// lineRange names an empty range by the line before it.
func lineRange(skipped, count int) string {
	return fmt.Sprintf("%d,%d", skipped+min(count, 1), count)
}

// headerName writes a path as git does in a patch.
func headerName(path string) string {
	switch quoted := git.Quote(path); {
	case quoted != `"`+path+`"`:
		return quoted
	case strings.Contains(path, " "):
		return path + "\t"
	}
	return path
}
