package main

import (
	"github.com/spf13/cobra"

	"example.com/verify/dsl"
	"example.com/verify/internal/workspace"
)

func completeFlag(cmd *cobra.Command, flag string, values []string) {
	complete := cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(flag, complete) // fails only for a flag that is not there
}

// completeFromConfig completes arguments with names from the project's configuration.
func (c *cli) completeFromConfig(names func(*dsl.Config) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		ws, err := open(cmd.Context(), c, workspace.Open)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		config, _, err := ws.LoadConfig(cmd.Context(), ws.LazySnapshot(cmd.Context()))
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return names(config), cobra.ShellCompDirectiveNoFileComp
	}
}

func stageNames(config *dsl.Config) []string {
	var names []string
	for i, stage := range config.Stages {
		if stage.Block != stage.Name && (i == 0 || config.Stages[i-1].Block != stage.Block) {
			names = append(names, stage.Block)
		}
		names = append(names, stage.Name)
	}
	return names
}
