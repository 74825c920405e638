package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/store"
	"example.com/verify/internal/workspace"
	"example.com/verify/reports"
	"example.com/verify/result"
)

// A diagnosis is what doctor prints.
type diagnosis struct {
	SchemaVersion int  `json:"schemaVersion"`
	OK            bool `json:"ok"`
	// Level is empty if no sandbox can be had.
	Level              result.Level    `json:"level"`
	Controls           []doctorCheck   `json:"controls"`
	Programs           []doctorCheck   `json:"programs"`
	Sizes              workspace.Sizes `json:"sizes"`
	stateDir, buildDir string
}

type doctorCheck struct {
	Name   string `json:"name"`
	State  string `json:"state"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

const missing = "missing"

func (c *cli) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what this machine can enforce, which programs are missing, and how to mend each",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return c.doctor(cmd.Context()) },
	}
}

func (c *cli) doctor(ctx context.Context) error {
	format, err := c.format()
	if err != nil {
		return err
	}
	ws, err := open(ctx, c, workspace.Open)
	if err != nil {
		return err
	}
	defer ws.Sandbox.CloseIdleHelpers()
	d := diagnosis{SchemaVersion: result.SchemaVersion, Controls: checksOfControls(ws.Sandbox.Doctor(ctx))}
	d.Sizes, d.stateDir, d.buildDir = ws.Sizes(), ws.StateDir, ws.Pool.Dir
	d.Level, _ = ws.Sandbox.Level(ctx) // the controls say why there is none
	var configErr error
	d.Programs, configErr = checkPrograms(ctx, ws)
	lacksProgram := slices.ContainsFunc(d.Programs, func(f doctorCheck) bool { return f.State == missing })
	d.OK = configErr == nil && d.Level != "" && !lacksProgram
	if format == reports.JSON {
		err = c.printJSON(d)
	} else {
		err = c.printDiagnosis(d)
	}
	if err = cmp.Or(err, configErr); err == nil && !d.OK {
		return statusUnverified
	}
	return err
}

func checksOfControls(controls []sandbox.Control) []doctorCheck {
	var findings []doctorCheck
	for _, control := range controls {
		findings = append(findings, doctorCheck{control.Name, string(control.State), control.Detail, control.Remedy})
	}
	return findings
}

// checkPrograms looks for the program of each stage.
func checkPrograms(ctx context.Context, ws *workspace.Workspace) ([]doctorCheck, error) {
	findings := []doctorCheck{}
	config, _, err := ws.LoadConfig(ctx, ws.LazySnapshot(ctx))
	if err != nil {
		return findings, err
	}
	commands := ws.RunnerOptions(config, store.BySystem, nil)
	for _, stage := range config.Stages {
		name := stage.Argv[0]
		f := doctorCheck{Name: name, State: "found"}
		if f.Detail, err = commands.Program(stage.Command, store.BySystem); err != nil {
			f = doctorCheck{name, missing, "the stage " + stage.Name + " runs it", "install it, and put it on PATH"}
		}
		if err != nil && filepath.Base(name) != name && len(stage.Needs) > 0 {
			f = doctorCheck{Name: name, State: "not built", Detail: "a stage that " + stage.Name + " needs may make it"}
		}
		if !slices.ContainsFunc(findings, func(known doctorCheck) bool { return known.Name == name }) {
			findings = append(findings, f)
		}
	}
	return findings, nil
}

func (c *cli) printDiagnosis(d diagnosis) error {
	table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0)
	for _, f := range slices.Concat(d.Controls, d.Programs) {
		fmt.Fprintf(table, "%s\t%s\t%s\n", sanitize(f.Name), f.State, sanitize(f.Detail))
		if f.Remedy != "" {
			fmt.Fprintf(table, "\t\tto mend it: %s\n", f.Remedy)
		}
	}
	size := func(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }
	fmt.Fprintf(table, "build trees\t%s\t%s of %s for all projects, in %s\n",
		size(d.Sizes.Trees), size(d.Sizes.AllTrees), size(d.Sizes.Limit), sanitize(d.buildDir))
	fmt.Fprintf(table, "caches\t%s\t`verify clean` frees these and the build trees\n", size(d.Sizes.Caches))
	fmt.Fprintf(table, "records\t%s\tin %s\n", size(d.Sizes.Records), sanitize(d.stateDir))
	return table.Flush()
}
