package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/verify/internal/serve/loop"
	"example.com/verify/internal/show"
	"example.com/verify/result"
)

func (c *cli) reviewCommand() *cobra.Command {
	var base string
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Show the changes to the checks that wait for a person",
		Long: `Verify under the base of the agent's repair loop, or under HEAD if there is none,
and show each finding that you can accept, with its ID. It exits 4 if one waits.
It counts as no attempt, and accepts nothing.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			asJSON, err := c.listsJSON()
			if err = cmp.Or(err, checkBase(cmd)); err != nil {
				return err
			}
			l, err := c.openLoop(cmd.Context(), base)
			if err != nil {
				return err
			}
			progress := c.progress()
			run, err := l.Review(cmd.Context(), progress)
			progress.Close()
			if err != nil {
				return err
			}
			if err := c.printWaiting(run, asJSON, base); err != nil {
				return err
			}
			if len(loop.Waiting(run)) > 0 {
				return statusRefused
			}
			return statusOfVerdict(run.Verdict)
		},
	}
	addLoopBaseFlag(cmd, &base)
	return cmd
}

// printWaiting shows what a person can accept, and how. base is the one that they named, or "".
func (c *cli) printWaiting(run *result.Run, asJSON bool, base string) error {
	waiting := loop.Waiting(run)
	if asJSON {
		return c.printJSON(struct {
			SchemaVersion int              `json:"schemaVersion"`
			Verdict       result.Verdict   `json:"verdict"`
			Summary       string           `json:"summary"`
			Problems      []result.Problem `json:"detectedProblems"`
		}{result.SchemaVersion, run.Verdict, run.Summary, waiting})
	}
	var text strings.Builder
	for _, p := range waiting {
		fmt.Fprintln(&text, show.Line(fmt.Sprintf("%s  %s  %s", p.Fingerprint, p.Kind, loop.Place(p))))
		for line := range strings.Lines(strings.TrimSpace(show.Block(p.Message + "\n" + p.Detail))) {
			text.WriteString("    " + line)
		}
		text.WriteString("\n\n")
	}
	switch {
	case len(waiting) == 0 && run.OK:
		text.WriteString("Nothing waits for review.\n")
	case len(waiting) == 0:
		fmt.Fprintf(&text, "Nothing waits for review yet, but the work does not pass: %s.\n", show.Line(run.Summary))
	case base != "":
		fmt.Fprintf(&text, "%s to review. `verify run --base %s --allow ID` accepts one.\n",
			show.Count(len(waiting), "finding"), show.Line(base))
	default:
		fmt.Fprintf(&text, "%s to review. `verify accept ID` accepts one, and `verify accept` the whole tree.\n",
			show.Count(len(waiting), "finding"))
	}
	_, err := c.stdout.WriteString(text.String())
	return err
}
