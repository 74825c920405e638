package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"example.com/verify/internal/cienv"
	"example.com/verify/internal/show"
	"example.com/verify/reports"
	"example.com/verify/result"
)

// reportToGitHub writes annotations and the job summary, on GitHub Actions. Neither affects
// the verdict. The agent format writes neither, since an agent's attempts are not the job's result.
func (o *outputs) reportToGitHub(c *cli, run *result.Run) {
	if !cienv.OnGitHub(c.env) || o.format == reports.Agent {
		return
	}
	switch o.format {
	case reports.GitHub:
	case reports.Text:
		_ = reports.Write(c.stdout, reports.GitHub, run, reports.Options{})
	default: // a program reads stdout
		_ = reports.Write(c.stderr, reports.GitHub, run, reports.Options{})
	}
	if path := cienv.SummaryFile(c.env); path != "" && !o.wroteTo(c, path) {
		if err := appendSummary(path, run); err != nil {
			c.say("the job summary was not written: %v", err)
		}
	}
}

// wroteTo reports whether the user has sent a report to that file already.
func (o *outputs) wroteTo(c *cli, path string) bool {
	target, err := os.Stat(path)
	isTarget := func(info os.FileInfo, err error) bool { return err == nil && os.SameFile(info, target) }
	return err == nil && (isTarget(c.stdout.Stat()) ||
		slices.ContainsFunc(o.files, func(file outputFile) bool { return isTarget(os.Stat(file.path)) }))
}

func appendSummary(path string, run *result.Run) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	// The blank line ends whatever block the step wrote before.
	_, err = io.WriteString(file, "\n")
	return errors.Join(err, reports.Write(file, reports.Markdown, run, reports.Options{}), file.Close())
}

// printLog copies a tool's output to stdout: as it is, unless GitHub's runner may read it.
func (c *cli) printLog(log io.Reader) error {
	if info, err := c.stdout.Stat(); !cienv.OnGitHub(c.env) || err == nil && info.Mode().IsRegular() {
		_, err := io.Copy(c.stdout, log)
		return err
	}
	in, out := bufio.NewReader(log), bufio.NewWriter(c.stdout)
	for {
		line, err := in.ReadString('\n')
		if line != "" {
			_, _ = out.WriteString(show.Block(strings.TrimSuffix(line, "\n")) + "\n") // Flush reports it
		}
		if errors.Is(err, io.EOF) {
			return out.Flush()
		} else if err != nil {
			return err
		}
	}
}
