package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"github.com/sourcegraph/conc/pool"

	"example.com/verify/internal/exec/capture"
	"example.com/verify/internal/glob"
	"example.com/verify/parsers"
	"example.com/verify/result"
)

const (
	previewSize = 4 << 10
	// A profile's output is its answer, and gets more room than a log.
	answerSize = 8 << 10
)

// output takes a command's two streams, within one limit.
type output struct {
	stdout, stderr *stream
	limit          int64
	written        atomic.Int64
	stop           context.CancelCauseFunc
}

// A stream is cleaned and redacted once, and then stored, previewed and parsed
// as it arrives.
type stream struct {
	output  *output
	clean   io.WriteCloser
	file    *os.File
	uri     string
	preview *capture.Preview
	// failed is the first error in storing it.
	failed error

	// start makes clean and its branches, once. Most streams of most commands stay empty.
	start    func()
	branches []*io.PipeWriter
	takers   pool.ErrorPool
	findings parsers.Findings
	parseErr error
}

func (c *command) openOutput(stop context.CancelCauseFunc) (*output, error) {
	o := &output{limit: c.job.Limits.Output, stop: stop}
	var err error
	if o.stdout, err = c.openStream(o, "stdout.log"); err != nil {
		return nil, err
	}
	if o.stderr, err = c.openStream(o, "stderr.log"); err != nil {
		return nil, errors.Join(err, o.stdout.close())
	}
	return o, nil
}

func (c *command) openStream(o *output, name string) (*stream, error) {
	file, uri, err := c.Journal.Create("commands/" + c.job.Record.CommandID + "/" + name)
	if err != nil {
		return nil, err
	}
	size := previewSize
	if c.job.Record.Profile != "" {
		size = answerSize
	}
	s := &stream{output: o, file: file, uri: uri, preview: capture.NewPreview(size)}
	s.start = sync.OnceFunc(func() {
		toFile := s.branch(func(text io.Reader) error { return copyThrough(file, text) })
		toParser := s.branch(func(text io.Reader) error {
			s.findings, s.parseErr = parsers.Parse(c.job.Parser, text, c.parserOptions())
			_, err := io.Copy(io.Discard, text) // a parser that stops early must not block the command
			return err
		})
		s.clean = capture.NewWriter(io.MultiWriter(s.preview, toFile, toParser), c.redactor)
	})
	if c.job.Parser != "auto" {
		s.start() // to a parser of documents, silence is an error
	}
	return s, nil
}

// branch returns a writer whose text is taken on another CPU.
func (s *stream) branch(take func(io.Reader) error) io.Writer {
	text, w := io.Pipe()
	s.branches = append(s.branches, w)
	s.takers.Go(func() error {
		err := take(text)
		text.CloseWithError(err)
		return err
	})
	return w
}

// copyThrough has a buffer that takes a whole write, so that the writer can go on at once.
func copyThrough(w io.Writer, r io.Reader) error {
	_, err := io.CopyBuffer(struct{ io.Writer }{w}, r, make([]byte, 128<<10))
	return err
}

// Write never fails, so that the command is ended by us and not by a broken pipe.
func (s *stream) Write(data []byte) (int, error) {
	s.start()
	size := int64(len(data))
	room := s.output.limit - (s.output.written.Add(size) - size)
	if room > 0 && s.failed == nil {
		if _, s.failed = s.clean.Write(data[:min(size, room)]); s.failed != nil {
			s.output.stop(s.failed)
		}
	}
	if size > room {
		s.output.stop(s.output.overflow())
	}
	return len(data), nil
}

func (s *stream) close() error {
	if s.clean != nil {
		s.failed = cmp.Or(s.failed, s.clean.Close())
	}
	for _, branch := range s.branches {
		branch.Close()
	}
	if err := cmp.Or(s.failed, s.takers.Wait(), s.file.Close()); err != nil {
		return fmt.Errorf("store the command's output: %w", err)
	}
	return nil
}

// overflow returns a fault if the command has printed more than it may.
func (o *output) overflow() error {
	if o.written.Load() <= o.limit {
		return nil
	}
	return faultf(result.CodeOutputLimitExceeded, "it printed more than limits.output (%s) and was ended; narrow it, or read what was kept with: verify show %s",
		humanize.IBytes(uint64(o.limit)), o.stdout.uri)
}

func (c *command) closeOutput() error {
	stdout, stderr := c.output.stdout, c.output.stderr
	err := cmp.Or(stdout.close(), stderr.close())
	c.logs = []parsers.Findings{stdout.findings, stderr.findings}
	// A parser of documents expects its own on stdout, whatever stderr holds.
	if stdout.parseErr != nil && c.job.Parser != "auto" {
		c.noteUnusable("", fmt.Sprintf("its output is not what the %s parser reads: %v", c.job.Parser, stdout.parseErr))
	}
	return err
}

func (c *command) parserOptions() parsers.Options {
	return parsers.Options{
		Root: c.Repo.Root, LogRoot: c.spec.ShownAt, Dir: c.job.Dir, Custom: c.Config.Parsers, FS: os.DirFS(c.Repo.Root),
		Files: sync.OnceValue(func() []string {
			tree, err := c.tree()
			if err != nil {
				return nil
			}
			return tree.Paths()
		}),
	}
}

// readReports parses the reports among the files that the command wrote.
func (c *command) readReports(files fs.FS, written []string) {
	opts := c.parserOptions()
	for _, report := range c.job.Reports {
		for _, name := range written {
			if !(glob.Set{report.Glob}).Match(name) {
				continue
			}
			c.reported[report.Glob] = true
			findings, err := parseFile(report.Parser, files, name, opts)
			if err != nil {
				c.noteUnusable(name, fmt.Sprintf("read the report %s: %v", name, err))
			}
			c.reports = append(c.reports, findings)
		}
	}
}

func parseFile(parser string, files fs.FS, name string, opts parsers.Options) (parsers.Findings, error) {
	// Through a link, a command could have us quote a file that it cannot read.
	info, err := fs.Lstat(files, name)
	if err != nil || !info.Mode().IsRegular() {
		return parsers.Findings{}, errors.New("it is not a regular file")
	}
	file, err := files.Open(name)
	if err != nil {
		return parsers.Findings{}, err
	}
	defer file.Close()
	return parsers.ParseReport(parser, file, opts)
}

func (c *command) noteUnusable(path, message string) {
	c.unusable = append(c.unusable, commandProblem(result.KindReportUnusable, path, message))
}
