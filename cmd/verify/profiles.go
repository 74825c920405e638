package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/verify/agentcmds"
	"example.com/verify/dsl"
	"example.com/verify/internal/show"
	"example.com/verify/result"
)

func (c *cli) profilesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "profiles",
		Short: "List what a model may request",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return c.listProfiles(cmd) },
	}
	addBaseFlag(cmd)
	return cmd
}

func (c *cli) listProfiles(cmd *cobra.Command) error {
	asJSON, err := c.listsJSON()
	if err != nil {
		return err
	}
	opts, err := catalogOptions(cmd)
	if err != nil {
		return err
	}
	catalog, err := open(cmd.Context(), c, agentcmds.Open)
	if err != nil {
		return err
	}
	profiles, err := catalog.Profiles(cmd.Context(), opts)
	switch {
	case err != nil:
		return err
	case asJSON:
		return c.printJSON(struct {
			SchemaVersion int                 `json:"schemaVersion"`
			Profiles      []agentcmds.Profile `json:"profiles"`
		}{result.SchemaVersion, profiles})
	case len(profiles) == 0:
		return c.printLine(`There are no profiles. Add some to verify.profiles.hcl, such as catalog "git" {}.`)
	}
	var text strings.Builder
	for _, p := range profiles {
		remark := map[dsl.Decision]string{dsl.Approve: ", needs approval", dsl.Deny: ", denied"}[p.Decision]
		line := fmt.Sprintf("%s (%s%s) %s", p.Name, p.Risk, remark, p.Description)
		fmt.Fprintln(&text, show.Cell(strings.TrimSpace(line)))
		if p.Usage != "" {
			fmt.Fprintln(&text, " ", show.Cell(p.Usage))
		}
	}
	_, err = c.stdout.WriteString(text.String())
	return err
}

func addBaseFlag(cmd *cobra.Command) {
	cmd.Flags().String("base", "", "take the profiles and the policy from the merge base of `REV` and HEAD")
}

func catalogOptions(cmd *cobra.Command) (agentcmds.Options, error) {
	return agentcmds.Options{Base: cmd.Flag("base").Value.String()}, checkBase(cmd)
}

// completeProfile completes the first argument with a profile's name.
func (c *cli) completeProfile(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return c.completeFromConfig(profileNames)(cmd, args, typed)
}

func profileNames(config *dsl.Config) []string {
	names := make([]string, len(config.Profiles))
	for i, p := range config.Profiles {
		names[i] = cobra.CompletionWithDesc(p.Name, show.Cell(p.Description))
	}
	return names
}
