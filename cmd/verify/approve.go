package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/verify/agentcmds"
	"example.com/verify/internal/environ"
	"example.com/verify/internal/show"
	"example.com/verify/result"
)

func (c *cli) approveCommand() *cobra.Command {
	var grant agentcmds.Grant
	cmd := &cobra.Command{
		Use:               "approve [ID]",
		Short:             "Grant a model's request, or list those that wait",
		Args:              cobra.MaximumNArgs(1),
		PreRunE:           c.refuseAgent,
		ValidArgsFunction: c.completeWaiting,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			catalog, err := open(ctx, c, agentcmds.Open)
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return c.listWaiting(ctx, catalog)
			}
			grant.Approver = c.userName()
			if err := catalog.Approve(ctx, args[0], grant); err != nil {
				return err
			}
			if grant.For > 0 {
				c.say("approved %s for %s; the same request now runs", args[0], grant.For)
			} else {
				c.say("approved %s; the same request now runs once, within an hour", args[0])
			}
			return nil
		},
	}
	cmd.Flags().DurationVar(&grant.For, "for", 0, "allow repeats for `TIME`, such as 1h, instead of one use")
	return cmd
}

func (c *cli) denyCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:               "deny ID",
		Short:             "Refuse a model's request, or take back its grant",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: c.completeWaiting,
		RunE: func(cmd *cobra.Command, args []string) error {
			catalog, err := open(cmd.Context(), c, agentcmds.Open)
			if err == nil {
				err = catalog.Deny(cmd.Context(), args[0], c.userName(), reason)
			}
			if err == nil {
				c.say("denied %s; the model is told so when it asks again", args[0])
			}
			return err
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "tell the model why, in `TEXT`")
	return cmd
}

// userName names whoever runs this command, for the audit log.
func (c *cli) userName() string {
	get := func(name string) string { return environ.Get(c.env, name) }
	return cmp.Or(get("USER"), get("LOGNAME"), get("USERNAME"), "uid "+strconv.Itoa(os.Getuid()))
}

func (c *cli) listWaiting(ctx context.Context, catalog *agentcmds.Catalog) error {
	asJSON, err := c.listsJSON()
	if err != nil {
		return err
	}
	waiting, err := catalog.Waiting(ctx)
	switch {
	case err != nil:
		return err
	case asJSON:
		return c.printJSON(struct {
			SchemaVersion int               `json:"schemaVersion"`
			Approvals     []result.Approval `json:"approvals"`
		}{result.SchemaVersion, waiting})
	case len(waiting) == 0:
		return c.printLine("No request is waiting.")
	}
	for _, a := range waiting {
		changes := "none"
		if a.WorkspaceMutation {
			changes = "kept"
		}
		network := cmp.Or(strings.Join(a.Network, ", "), "none")
		err = errors.Join(err,
			c.printLine("%s  %s", a.ID, cmp.Or(a.Profile, "(no profile)")),
			c.printLine("  %s", a.Question),
			c.printLine("  network: %s; changes to the project: %s", network, changes),
			c.printLine("  environment: %s", strings.Join(a.EnvKeys, ", ")))
	}
	return err
}

func (c *cli) completeWaiting(cmd *cobra.Command, args []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
	if catalog, err := open(cmd.Context(), c, agentcmds.Open); err == nil && len(args) == 0 {
		waiting, _ := catalog.Waiting(cmd.Context())
		for _, a := range waiting {
			ids = append(ids, cobra.CompletionWithDesc(a.ID, show.Cell(strings.Join(a.ArgvPreview, " "))))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
