package reports

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"example.com/verify/internal/show"
	"example.com/verify/internal/usage"
	"example.com/verify/result"
)

// Mermaid is a format for plans alone.
const Mermaid Format = "mermaid"

// WritePlan renders a plan as text, as JSON, or as a Mermaid graph.
func WritePlan(w io.Writer, f Format, plan *result.Plan) error {
	var p page
	switch f {
	case Text, Agent:
		p.WriteString(planText(plan))
	case Mermaid:
		p.WriteString(planGraph(plan))
	case JSON:
		if err := writeJSON(&p, plan); err != nil {
			return err
		}
	default:
		return usage.Errorf("a plan has no format %q; use text, json or mermaid", f)
	}
	_, err := p.WriteTo(w)
	return err
}

func planText(plan *result.Plan) string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, stage := range plan.Stages {
		action := "skip"
		if stage.Runs {
			action = "run"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", action, show.Line(stage.Name), show.Line(stage.Reason))
		fmt.Fprintf(table, "\t\t%s%s\n", show.Line(show.Argv(withShortScripts(withoutVariables(stage.Command)))),
			when(stage.Dir != ".", "  (in "+show.Line(stage.Dir)+")"))
		if stage.Declared.Path != "" {
			from := result.Location{Path: stage.Declared.Path, Line: stage.Declared.Line}
			fmt.Fprintf(table, "\t\tfrom %s%s\n", show.Line(position(from)), when(stage.Advisory, " (advisory)"))
		}
		if len(stage.Needs) > 0 {
			fmt.Fprintf(table, "\t\tneeds %s\n", show.Line(strings.Join(stage.Needs, ", ")))
		}
	}
	table.Flush()
	for _, line := range notCheckedLines(plan.NotChecked) {
		fmt.Fprintln(&b, line)
	}
	for _, note := range plan.Notes {
		fmt.Fprintf(&b, "note: %s\n", show.Line(note))
	}
	return b.String()
}

// withoutVariables returns the command that a line of shell starts, if all else that the line does is to set variables
// such as PATH. The JSON has the whole.
func withoutVariables(argv []string) []string {
	const firstArgument = 4 // after sh, -c, the line and its $0
	if len(argv) <= firstArgument {
		return argv
	}
	asItIs := func() []string { return append(argv[:1:1], withoutVariables(argv[1:])...) } // A script may start it.
	if argv[0] != "sh" || argv[1] != "-c" {
		return asItIs()
	}
	settings, startsCommand := strings.CutSuffix(argv[2], ` exec "$@"`)
	file, err := syntax.NewParser().Parse(strings.NewReader(settings), "")
	doesMore := func(st *syntax.Stmt) bool {
		call, isSimple := st.Cmd.(*syntax.CallExpr)
		return !isSimple || len(call.Args) > 0 && call.Args[0].Lit() != "unset"
	}
	if !startsCommand || err != nil || slices.ContainsFunc(file.Stmts, doesMore) {
		return asItIs()
	}
	return withoutVariables(argv[firstArgument:])
}

// withShortScripts puts a count of lines for each argument that is a whole script. The JSON has them in full.
func withShortScripts(argv []string) []string {
	const maxLines = 5
	short := slices.Clone(argv)
	for i, arg := range argv {
		if lines := strings.Count(strings.TrimSpace(arg), "\n") + 1; lines > maxLines && strings.HasPrefix(arg, "#") {
			short[i] = fmt.Sprintf("<script of %d lines>", lines)
		}
	}
	return short
}

// planGraph numbers its nodes, since a stage's name may be a word of Mermaid's, such as "end".
func planGraph(plan *result.Plan) string {
	var b strings.Builder
	b.WriteString("flowchart LR\n")
	ids := map[string]int{}
	for i, stage := range plan.Stages {
		ids[stage.Name] = i + 1
		fmt.Fprintf(&b, "  s%d[\"%s%s\"]\n", i+1, mermaidLabel(stage.Name), when(stage.Advisory, " (advisory)"))
		for _, need := range stage.Needs {
			fmt.Fprintf(&b, "  s%d --> s%d\n", ids[need], i+1)
		}
	}
	return b.String()
}

func mermaidLabel(name string) string {
	var b strings.Builder
	for _, r := range name {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_./[] ", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
