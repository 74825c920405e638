package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"example.com/verify/internal/show"
	"example.com/verify/internal/store"
	"example.com/verify/internal/usage"
	"example.com/verify/internal/workspace"
)

// An auditFilter picks records. An empty field picks all.
type auditFilter struct {
	profile, stage, run, by, state, code string
	since                                time.Duration
	last                                 int
}

func (c *cli) auditCommand() *cobra.Command {
	var f auditFilter
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Show the record of every command and refusal, oldest first",
		Example: `  verify audit --by model --since 1h
  verify audit --state rejected --format json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.audit(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.profile, "profile", "", "only the profile `NAME`")
	flags.StringVar(&f.stage, "stage", "", "only the stage `NAME`")
	flags.StringVar(&f.run, "run", "", "only the run `ID`")
	flags.StringVar(&f.by, "by", "", "only what `WHO` selected: "+strings.Join(selectorNames(), ", "))
	flags.StringVar(&f.state, "state", "", "only records in `STATE`: "+strings.Join(stateNames(), ", "))
	flags.StringVar(&f.code, "code", "", "only records with `CODE`, such as TIMEOUT")
	flags.DurationVar(&f.since, "since", 0, "only the last `TIME`, such as 1h")
	flags.IntVar(&f.last, "last", 0, "only the last `N` of the records")
	completeFlag(cmd, "by", selectorNames())
	completeFlag(cmd, "state", stateNames())
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("profile", c.completeFromConfig(profileNames))
	return cmd
}

func selectorNames() []string { return []string{string(store.BySystem), string(store.ByModel)} }

func stateNames() []string {
	var names []string
	for _, state := range []store.State{
		store.Requested, store.Rejected, store.AwaitingApproval, store.Running,
		store.Succeeded, store.Failed, store.TimedOut, store.Cancelled, store.Abandoned,
	} {
		names = append(names, string(state))
	}
	return names
}

func (c *cli) audit(ctx context.Context, f auditFilter) error {
	asJSON, err := c.listsJSON()
	err = cmp.Or(err, checkChoice("by", f.by, selectorNames()), checkChoice("state", f.state, stateNames()))
	if err != nil {
		return err
	}
	ws, err := open(ctx, c, workspace.Open)
	if err != nil {
		return err
	}
	records, damaged, err := ws.Store.Records()
	if err != nil {
		return err
	}
	if damaged > 0 {
		c.say("the audit log has damaged lines, which are left out: %d", damaged)
	}
	records = f.apply(records, ws.Now())
	if !asJSON {
		return c.printRecords(records)
	}
	for _, rec := range records {
		if err := c.printJSON(rec); err != nil {
			return err
		}
	}
	return nil
}

// checkChoice refuses a value that is none of the choices. It keeps a misspelt filter from reading as an empty log.
func checkChoice(flag, given string, choices []string) error {
	if given != "" && !slices.Contains(choices, strings.ToLower(given)) {
		return usage.Errorf("--%s cannot be %q; use one of %s", flag, given, strings.Join(choices, ", "))
	}
	return nil
}

func (f auditFilter) apply(records []store.Record, now time.Time) []store.Record {
	differs := func(want, got string) bool { return want != "" && !strings.EqualFold(want, got) }
	records = slices.DeleteFunc(records, func(r store.Record) bool {
		block, _, _ := strings.Cut(r.Stage, "[")
		otherStage := differs(f.stage, r.Stage) && differs(f.stage, block)
		tooOld := f.since > 0 && now.Sub(r.RequestedAt) > f.since
		return otherStage || tooOld || differs(f.profile, r.Profile) || differs(f.run, r.RunID) ||
			differs(f.by, string(r.SelectedBy)) || differs(f.state, string(r.State)) || differs(f.code, string(r.Code))
	})
	if f.last > 0 {
		return records[max(0, len(records)-f.last):]
	}
	return records
}

func (c *cli) printRecords(records []store.Record) error {
	if len(records) == 0 {
		return c.printLine("There are no such records.")
	}
	table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
	for _, r := range records {
		what := fmt.Sprintf("%.200s", strings.Join(r.Argv, " "))
		if r.Approver != "" {
			what += "  (answered by " + r.Approver + ")"
		}
		if r.Reason != "" {
			what += fmt.Sprintf("  (reason: %.200q)", r.Reason)
		}
		state := strings.TrimSpace(string(r.State) + " " + string(r.Code))
		fmt.Fprintf(table, "%s\t%s\t%.40s\t%s\t%s\n", r.RequestedAt.Local().Format(time.DateTime), r.SelectedBy,
			show.Cell(cmp.Or(r.Stage, r.Profile, "-")), state, show.Cell(what))
	}
	return table.Flush()
}
