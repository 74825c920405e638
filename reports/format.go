package reports

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"example.com/verify/internal/usage"
	"example.com/verify/result"
)

// A Format names a way to render a result.
type Format string

// The formats.
const (
	Text     Format = "text"
	Agent    Format = "agent"
	JSON     Format = "json"
	SARIF    Format = "sarif"
	JUnit    Format = "junit"
	GitHub   Format = "github"
	GitLab   Format = "gitlab"
	Markdown Format = "markdown"
	HTML     Format = "html"
)

// Options adjust the formats that a person reads.
type Options struct {
	// Color is for the caller to decide, from its terminal and NO_COLOR.
	Color bool
}

// A render function adds one value to a page.
type render[T any] func(*page, T) error

// A page collects a report, so that it reaches the caller's writer whole or not at all.
type page struct {
	bytes.Buffer
	palette
}

// linef adds one line.
func (p *page) linef(format string, args ...any) {
	fmt.Fprintf(p, format+"\n", args...)
}

// A renderer is one format. Without its own form for a command or for bare
// problems, it is given them as a run of one stage.
type renderer struct {
	name     Format
	run      render[*result.Run]
	command  render[*result.Command]
	problems render[[]result.Problem]
}

func renderers() []renderer {
	return []renderer{
		{name: Text, run: textRun, command: textCommand, problems: textProblems},
		{name: Agent, run: agentRun, command: agentCommand, problems: agentProblems},
		{name: JSON, run: writeJSON[*result.Run], command: writeJSON[*result.Command], problems: jsonProblems},
		{name: SARIF, run: sarifRun},
		{name: JUnit, run: junitRun},
		{name: GitHub, run: githubRun},
		{name: GitLab, run: gitlabRun},
		{name: Markdown, run: markdownRun},
		{name: HTML, run: htmlRun},
	}
}

// Formats lists every format.
func Formats() []Format {
	var formats []Format
	for _, r := range renderers() {
		formats = append(formats, r.name)
	}
	return formats
}

// ParseFormat finds a format by its name, in any letter case. Its error lists
// the formats, and wraps [project.ErrUsage].
func ParseFormat(name string) (Format, error) {
	r, err := findRenderer(Format(name))
	return r.name, err
}

func findRenderer(f Format) (renderer, error) {
	var names []string
	for _, r := range renderers() {
		if strings.EqualFold(string(r.name), string(f)) {
			return r, nil
		}
		names = append(names, string(r.name))
	}
	return renderer{}, usage.Errorf("no format is named %q; use one of %s", f, strings.Join(names, ", "))
}

// Write renders the report of a run.
func Write(w io.Writer, f Format, run *result.Run, opts Options) error {
	return write(w, f, opts, func(p *page, r renderer) error { return r.run(p, run) })
}

// WriteCommand renders the answer to a request for a profile.
func WriteCommand(w io.Writer, f Format, c *result.Command, opts Options) error {
	return write(w, f, opts, func(p *page, r renderer) error {
		if r.command == nil {
			return r.run(p, runOfCommand(c))
		}
		return r.command(p, c)
	})
}

// WriteProblems renders problems that belong to no run, such as those of a saved log.
func WriteProblems(w io.Writer, f Format, problems []result.Problem, opts Options) error {
	return write(w, f, opts, func(p *page, r renderer) error {
		if r.problems == nil {
			return r.run(p, runOfProblems(problems))
		}
		return r.problems(p, problems)
	})
}

func write(w io.Writer, f Format, opts Options, fill render[renderer]) error {
	r, err := findRenderer(f)
	if err != nil {
		return err
	}
	p := &page{palette: palette{opts.Color}}
	if err := fill(p, r); err != nil {
		return fmt.Errorf("render the %s report: %w", r.name, err)
	}
	if _, err := p.WriteTo(w); err != nil {
		return fmt.Errorf("write the %s report: %w", r.name, err)
	}
	return nil
}
