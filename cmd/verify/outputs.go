package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/verify/dsl"
	"example.com/verify/internal/usage"
	"example.com/verify/internal/version"
	"example.com/verify/reports"
	"example.com/verify/result"
)

// outputs are the places that a run's report goes to: stdout, and the files of --output.
type outputs struct {
	flags  []string
	format reports.Format
	files  []outputFile
}

type outputFile struct {
	format reports.Format
	path   string
}

func (o *outputs) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&o.flags, "output", nil,
		"also write the report to a file, as `FORMAT=PATH` (repeatable)")
}

// prepare reads the flags, before any work is spent.
func (o *outputs) prepare(c *cli) (err error) {
	if o.format, err = c.format(); err != nil {
		return err
	}
	for _, flag := range o.flags {
		name, path, _ := strings.Cut(flag, "=")
		if path == "" {
			return usage.Errorf("--output %q has no path; write FORMAT=PATH, such as sarif=verify.sarif", flag)
		}
		file := outputFile{path: c.path(path)}
		if file.format, err = reports.ParseFormat(name); err != nil {
			return err
		}
		if info, err := os.Stat(file.path); err == nil && info.IsDir() {
			return usage.Errorf("--output %q names a folder; give the path of a file", flag)
		}
		o.files = append(o.files, file)
	}
	return nil
}

// write sends a report everywhere, and returns the run's status. A report that
// did not arrive is never a pass.
func (o *outputs) write(c *cli, run *result.Run) error {
	err := errors.Join(o.writeFiles(run), reports.Write(c.stdout, o.format, run, c.style(c.stdout)))
	o.reportToGitHub(c, run)
	if err != nil && run.OK {
		return fmt.Errorf("write the report: %w", err)
	}
	if err != nil {
		c.say("write the report: %v", err)
	}
	return statusOfVerdict(run.Verdict)
}

// writeFailure is write for a run that could not begin. A person reads why on stderr.
func (o *outputs) writeFailure(c *cli, run *result.Run) error {
	defer o.reportToGitHub(c, run)
	if o.format == reports.Text || o.format == reports.Agent {
		return o.writeFiles(run)
	}
	return errors.Join(o.writeFiles(run), reports.Write(c.stdout, o.format, run, reports.Options{}))
}

func (o *outputs) writeFiles(run *result.Run) error {
	var errs []error
	for _, file := range o.files {
		var text bytes.Buffer
		errs = append(errs,
			reports.Write(&text, file.format, run, reports.Options{}),
			os.MkdirAll(filepath.Dir(file.path), 0o777),
			os.WriteFile(file.path, text.Bytes(), 0o666),
		)
	}
	return errors.Join(errs...)
}

// reportOfFailure returns the report of a run that could not begin, so that a program which
// reads reports finds one.
func reportOfFailure(ctx context.Context, err error) *result.Run {
	run := &result.Run{Version: version.String(), Verdict: result.VerdictError, Summary: sanitize(err.Error())}
	var mistakes *dsl.Error
	if errors.As(err, &mistakes) {
		run.Summary, run.Problems = "the configuration has mistakes, so nothing ran", mistakes.Problems
	}
	if ctx.Err() != nil {
		run.Verdict, run.Summary = result.VerdictCancelled, "the run was cancelled before it began"
	}
	return run
}
