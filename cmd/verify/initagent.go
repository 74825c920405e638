package main

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/verify/internal/serve/clients"
	"example.com/verify/internal/usage"
	"example.com/verify/internal/workspace"
)

// initAgentsOr adds --agent to init. Its step sets up the clients if the flag is given, and otherwise runs other.
func (c *cli) initAgentsOr(cmd *cobra.Command, other initStep) initStep {
	var names []string
	const help = "leave the HCL alone, and add the MCP server and the hooks to the settings of `CLIENT`: "
	cmd.Flags().StringSliceVar(&names, "agent", nil, help+strings.Join(clients.Names(), ", "))
	completeFlag(cmd, "agent", clients.Names())
	return func(ctx context.Context, ws *workspace.Workspace) error {
		if !cmd.Flags().Changed("agent") {
			return other(ctx, ws)
		}
		return c.initAgents(ws.Root, names)
	}
}

func (c *cli) initAgents(root string, names []string) error {
	if len(names) == 0 {
		return usage.Errorf("--agent is empty; give one of %s", strings.Join(clients.Names(), ", "))
	}
	// Every file is read before any is written.
	var files []clients.File
	var nextSteps []string
	for _, name := range names {
		client, err := clients.Find(name)
		if err != nil {
			return err
		}
		settings, err := client.Settings(root)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(settings, func(f clients.File) bool { return f.Changed }) {
			nextSteps = append(nextSteps, client.NextStep)
		}
		files = append(files, settings...)
	}
	for _, file := range files {
		if !file.Changed {
			fmt.Fprintln(c.stdout, "unchanged", file.Name)
			continue
		}
		if err := file.Write(root); err != nil {
			return fmt.Errorf("write %s: %w", file.Name, err)
		}
		fmt.Fprintln(c.stdout, "wrote", file.Name)
	}
	for _, step := range nextSteps {
		fmt.Fprintln(c.stdout, step)
	}
	if advice := clients.SandboxAdvice(runtime.GOOS); advice != "" {
		c.say("%s", advice)
	}
	if _, err := exec.LookPath("verify"); err != nil {
		c.say("the settings start verify by its name, and it is not on PATH; put it there, or nothing will be verified")
	}
	return nil
}
