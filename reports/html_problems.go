package reports

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/verify/result"
)

const (
	// htmlProblems is how many problems a page holds, and htmlProblemBytes how much of the tools' text.
	htmlProblems     = 25_000
	htmlProblemBytes = 16 << 20
	// htmlOpen is about how many problems are in view before anything is unfolded.
	htmlOpen = 20
	// htmlFirst is how many entries of a long list come before its folds, and htmlFold how many a fold holds.
	htmlFirst, htmlFold = 20, 250
	htmlFirstOfFile     = 5
	// htmlCommonest is how many rules are named above a long list.
	htmlCommonest = 6
)

// htmlFindings are the problems of a page.
type htmlFindings struct {
	// Waiting are those that a person may accept, and Accepted those that one has.
	Waiting, Accepted           folded[htmlProblem]
	WaitingCount, AcceptedCount int
	// Files hold the rest, which Count counts.
	Files     folded[htmlFile]
	Count     int
	FileCount int
	Commonest []htmlRule
	// Omitted counts those past the limits of a page.
	Omitted int
}

// A folded list shows its first entries, and the rest in folds, which a browser need not lay out.
type folded[T any] struct {
	First []T
	Folds []listFold[T]
}

type listFold[T any] struct {
	From, To int
	Items    []T
}

func foldList[T any](items []T, first int) folded[T] {
	if len(items) <= first+first/2 {
		return folded[T]{First: items}
	}
	list, from := folded[T]{First: items[:first]}, first+1
	for chunk := range slices.Chunk(items[first:], htmlFold) {
		list.Folds = append(list.Folds, listFold[T]{From: from, To: from + len(chunk) - 1, Items: chunk})
		from += len(chunk)
	}
	return list
}

type htmlFile struct {
	// Path is empty for the problems that have no place.
	Path, Counts string
	Tone         tone
	Open         bool
	Problems     folded[htmlProblem]
}

type htmlRule struct {
	Name  string
	Count int
	// Share is of the commonest's count, in percent.
	Share int
}

type htmlProblem struct {
	Severity            string
	Tone                tone
	Path, Place         string
	Test, Message       string
	Labels              []string
	Line                int
	Source              *markedText
	Expected, Actual    *markedText
	Hunks               []htmlHunk
	Detail              string
	DetailLines         int
	Patch               []patchLine
	ID, Base            string
	IsLong, IsLongPatch bool
}

// An htmlHunk shows old lines beside the new. It has neither if they may not be quoted.
type htmlHunk struct {
	Place    string
	Was, Now *markedText
}

// A markedText has one part that stands out.
type markedText struct{ Before, Marked, After string }

type patchLine struct{ Class, Text string }

func htmlFindingsOf(run *result.Run) htmlFindings {
	all := findings(run)
	var view htmlFindings
	var waiting, accepted []htmlProblem
	var listed []finding
	room := htmlProblemBytes
	for i, f := range all {
		room -= min(len(f.Message), htmlLineBytes) + len(f.SourceLine) + min(len(f.evidence()), htmlBlockBytes) +
			min(len(f.comparison()), 2*htmlBlockBytes)
		switch {
		case i >= htmlProblems || room < 0:
			view.Omitted++
		case f.IsAcceptable() && f.blocking:
			waiting = append(waiting, waitingProblem(f, baseToName(run)))
		case f.isAccepted():
			accepted = append(accepted, acceptedProblem(f))
		default:
			listed = append(listed, f)
		}
	}
	files := filesOf(listed)
	view.Waiting, view.WaitingCount = foldList(waiting, htmlFirst), len(waiting)
	view.Accepted, view.AcceptedCount = foldList(accepted, htmlFirst), len(accepted)
	view.Files, view.Count = foldList(files, 2*htmlFirst), len(listed)
	view.FileCount = len(files) - oneIf(slices.ContainsFunc(listed, func(f finding) bool { return f.Path == "" }))
	view.Commonest = commonestRules(listed)
	return view
}

// filesOf groups findings that come the most useful first. So do the files, and within one what blocks the run.
func filesOf(all []finding) []htmlFile {
	var paths []string
	byPath := map[string][]finding{}
	for _, f := range all {
		if byPath[f.Path] == nil {
			paths = append(paths, f.Path)
		}
		byPath[f.Path] = append(byPath[f.Path], f)
	}
	files, inView := make([]htmlFile, len(paths)), 0
	for i, name := range paths {
		found := byPath[name]
		worst := found[0]
		slices.SortStableFunc(found, func(a, b finding) int {
			return cmp.Or(trueFirst(a.blocking, b.blocking), cmp.Compare(a.Line, b.Line))
		})
		problems, shown := make([]result.Problem, len(found)), make([]htmlProblem, len(found))
		for j, f := range found {
			problems[j], shown[j] = *f.Problem, htmlProblemOf(f)
		}
		files[i] = htmlFile{
			Path: htmlLine(name), Counts: problemCounts(problems), Tone: findingTone(worst),
			Open:     inView < htmlOpen && (worst.blocking || len(all) <= htmlOpen),
			Problems: foldList(shown, htmlFirstOfFile),
		}
		inView += len(files[i].Problems.First)
	}
	return files
}

func commonestRules(all []finding) []htmlRule {
	counts := map[string]int{}
	for _, f := range all {
		counts[cmp.Or(f.Rule, string(f.Kind))]++
	}
	if len(all) <= 2*htmlOpen || len(counts) < 2 {
		return nil
	}
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
	var rules []htmlRule
	for _, name := range names[:min(len(names), htmlCommonest)] {
		rules = append(rules, htmlRule{htmlLine(name), counts[name], max(1, 100*counts[name]/counts[names[0]])})
	}
	return rules
}

func findingTone(f finding) tone {
	switch {
	case f.blocking && f.Review:
		return toneReview
	case f.blocking:
		return toneBad
	case f.Severity == result.SeverityNote, f.existing():
		return toneQuiet
	}
	return toneWarn
}

func htmlProblemOf(f finding) htmlProblem {
	const longLines = 12
	p := htmlProblem{
		Severity: htmlLine(string(cmp.Or(f.Severity, result.SeverityError))), Tone: findingTone(f),
		Test: htmlLine(f.test()), Message: htmlLine(cmp.Or(strings.TrimSpace(f.Message), string(f.Kind))),
		Line: max(0, f.Line), Source: markedSource(f.Problem),
	}
	if f.Line > 0 {
		p.Place = fmt.Sprint("line ", f.Line, when(f.Column > 0, fmt.Sprint(":", f.Column)))
	}
	rule := cmp.Or(f.Rule, when(f.Category == result.CategoryIntegrity, string(f.Kind)))
	for _, label := range []string{f.Stage, rule, f.excuses()} {
		if label = htmlLine(label); label != "" {
			p.Labels = append(p.Labels, label)
		}
	}
	if f.comparison() != "" {
		p.Expected, p.Actual = markDifference(f.Expected, f.Actual)
	}
	if f.Detail != "" {
		p.setDetail(f.clipEvidence(f.evidence(), htmlBlockBytes))
	}
	if f.Fix != nil {
		p.Patch = patchLines(htmlBlock(f.Fix.Patch))
	}
	p.IsLong, p.IsLongPatch = p.DetailLines > longLines, len(p.Patch) > 2*longLines
	return p
}

func (p *htmlProblem) setDetail(text string) {
	p.Detail = htmlBlock(text)
	p.DetailLines = strings.Count(p.Detail, "\n") + 1
}

// changeOfChecks shows the old lines beside the new.
func changeOfChecks(f finding) htmlProblem {
	p := htmlProblemOf(f)
	p.Path = htmlLine(f.Path)
	hunks, rest := f.Hunks()
	for _, h := range hunks {
		shown := htmlHunk{Place: htmlLine(h.Place)}
		if h.Was+h.Now != "" {
			shown.Was, shown.Now = markDifference(h.Was, h.Now)
		}
		p.Hunks = append(p.Hunks, shown)
	}
	if len(hunks) > 0 {
		p.Source, p.IsLong = nil, false
		p.setDetail(rest)
	}
	return p
}

func acceptedProblem(f finding) htmlProblem {
	p := changeOfChecks(f)
	p.Severity, p.Message = "accepted", strings.TrimPrefix(p.Message, result.AllowedLabel)
	return p
}

func waitingProblem(f finding, base string) htmlProblem {
	p := changeOfChecks(f)
	p.Severity, p.Base = cmp.Or(when(f.Review, "review"), p.Severity), base
	// A saved report may hold anything, and the reader is to paste this into a shell.
	if isID, _ := regexp.MatchString(`^[0-9a-f]+(:\d+)?$`, f.Fingerprint); isID {
		p.ID = f.Fingerprint
	}
	return p
}

// markedSource marks a problem's columns in its line.
func markedSource(p *result.Problem) *markedText {
	first, _, _ := strings.Cut(p.SourceLine, "\n")
	line := []rune(strings.TrimRight(htmlBlock(first), " \t"))
	if len(line) == 0 {
		return nil
	}
	start, end := len(line), len(line)
	if p.Column > 0 && p.Column <= len(line) {
		start, end = p.Column-1, min(max(p.EndColumn-1, p.Column), len(line))
		if p.EndLine > p.Line {
			end = len(line)
		} else if p.EndColumn <= p.Column {
			_, end = wholeWords(line, start, end)
		}
	}
	return &markedText{strings.TrimLeft(string(line[:start]), " \t"), string(line[start:end]), string(line[end:])}
}

// markDifference marks, in two texts, the words between their common start and their common end.
func markDifference(first, second string) (*markedText, *markedText) {
	a, b := []rune(htmlBlock(first)), []rune(htmlBlock(second))
	shorter, start, tail := min(len(a), len(b)), 0, 0
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	mark := func(text []rune) *markedText {
		from, to := wholeWords(text, start, len(text)-tail)
		if from == 0 && to == len(text) { // to mark everything says nothing
			from = to
		}
		return &markedText{string(text[:from]), string(text[from:to]), string(text[to:])}
	}
	return mark(a), mark(b)
}

// wholeWords widens a part of a text so that it cuts no word in two.
func wholeWords(text []rune, start, end int) (int, int) {
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && (unicode.IsLetter(text[i]) || unicode.IsDigit(text[i]) || text[i] == '_')
	}
	for inWord(start-1) && inWord(start) {
		start--
	}
	for inWord(end-1) && inWord(end) {
		end++
	}
	return start, end
}

// patchLines classes the lines of a unified diff, and leaves out the names of its files.
func patchLines(patch string) []patchLine {
	if _, hunks, ok := strings.Cut(patch, "\n@@"); ok && !strings.HasPrefix(patch, "@@") {
		patch = "@@" + hunks
	}
	classes := map[byte]string{'+': "added", '-': "removed", '@': "hunk"}
	var lines []patchLine
	for line := range strings.SplitSeq(patch, "\n") {
		if line != "" {
			lines = append(lines, patchLine{classes[line[0]], line})
		}
	}
	return lines
}
