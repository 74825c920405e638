package lsp

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"example.com/verify/agentcmds"
	"example.com/verify/dsl"
	"example.com/verify/internal/workspace"
	"example.com/verify/project"
	"example.com/verify/result"
)

// A configuration is the HCL of one project: its verify.hcl, the files beside that, and their modules.
type configuration struct {
	// settings name its folder as the editor does, whatever links lead there.
	settings project.Settings
	// loader is nil until it is needed. It keeps what the stacks detected from one edit to the next.
	loader *workspace.Loader
	parsed dsl.ParseCache

	sources []dsl.Source
	readErr error
	// checked says that problems and valid are those of the sources.
	checked, valid bool
	problems       []result.Problem
	// stages are those of the last version that was valid.
	stages []dsl.Stage
}

func (c *configuration) root() string { return c.settings.Root }

func (c *configuration) path(name string) string {
	return filepath.Join(c.root(), filepath.FromSlash(name))
}

func (c *configuration) forgetProject() { c.loader, c.checked = nil, false }

func (c *configuration) read(f files) {
	sources, err := c.parsed.Read(f.below(c.root()))
	same := func(a, b dsl.Source) bool { return a.Name == b.Name && bytes.Equal(a.Text, b.Text) }
	c.checked = c.checked && err == nil && slices.EqualFunc(sources, c.sources, same)
	c.sources, c.readErr = sources, err
}

// usesAsModule reports whether a file belongs to one of its modules.
func (c *configuration) usesAsModule(path string) bool {
	return slices.ContainsFunc(c.sources, func(src dsl.Source) bool {
		return src.InModule && c.path(src.Name) == path
	})
}

func (c *configuration) load(ctx context.Context, sources []dsl.Source) (*dsl.Config, error) {
	if c.loader == nil {
		ws, err := workspace.Open(ctx, c.settings)
		if err != nil {
			return nil, err
		}
		c.loader = ws.NewLoader(ctx)
	}
	return c.loader.Load(sources, &c.parsed)
}

// check finds what verify check would.
func (c *configuration) check(ctx context.Context) {
	if c.checked {
		return
	}
	var config *dsl.Config
	err := c.readErr
	if err == nil {
		config, err = c.load(ctx, c.sources)
	}
	var mistakes *dsl.Error
	switch {
	case errors.As(err, &mistakes):
		c.problems = mistakes.Problems
	case err != nil:
		c.problems = []result.Problem{{Severity: result.SeverityError, Message: "Not checked", Detail: err.Error()}}
	default:
		c.problems = slices.Concat(config.Warnings, agentcmds.Check(config, c.loader.Root()))
		c.stages = slices.Concat(config.Stages, config.Disabled)
	}
	c.checked, c.valid = true, err == nil
}

// stagesWith returns the stages that there would be if a file had another text, as far as its mistakes allow.
func (c *configuration) stagesWith(ctx context.Context, path, text string) []dsl.Stage {
	sources := slices.Clone(c.sources)
	for i, src := range sources {
		if c.path(src.Name) == path {
			sources[i].Text = []byte(text)
		}
	}
	config, err := c.load(ctx, sources)
	if err == nil {
		return slices.Concat(config.Stages, config.Disabled)
	}
	if mistakes, ok := errors.AsType[*dsl.Error](err); ok {
		return mistakes.Stages
	}
	return nil
}

// findConfigurations reads the configuration of each open document, and drops the others.
func (s *server) findConfigurations() {
	read, owners := map[string]*configuration{}, map[string]*configuration{}
	at := func(dir string) *configuration {
		if read[dir] == nil {
			read[dir] = s.configurationAt(dir)
			read[dir].read(s.files)
		}
		return read[dir]
	}
	for _, doc := range s.files {
		if c := s.findOwner(doc.path, at); c != nil {
			owners[c.root()] = c
		}
	}
	s.configs = owners
}

func (s *server) configurationAt(dir string) *configuration {
	if c := s.configs[dir]; c != nil {
		return c
	}
	settings := s.settings
	settings.Dir, settings.Root = dir, dir
	return &configuration{settings: settings}
}

// findOwner returns the nearest configuration that uses a file as a module, or else the one of the
// file's own folder if its name makes it part of that, or nil. at gives the configuration of a folder.
func (s *server) findOwner(path string, at func(dir string) *configuration) *configuration {
	if path == "" {
		return nil
	}
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if !s.files.exists(filepath.Join(dir, dsl.MainFile)) {
			continue
		}
		if c := at(dir); c != nil && c.usesAsModule(path) {
			return c
		}
	}
	if dsl.IsConfigFile(filepath.Base(path)) {
		return at(filepath.Dir(path))
	}
	return nil
}

// ownerOf returns the configuration in which a document was last checked, or nil.
func (s *server) ownerOf(doc *document) *configuration {
	return s.findOwner(doc.path, func(dir string) *configuration { return s.configs[dir] })
}

// documents returns its HCL files, those of its modules included.
func (c *configuration) documents(f files) []*document {
	var docs []*document
	for _, src := range c.sources {
		if doc := f.read(c.path(src.Name)); doc != nil && src.IsHCL() {
			docs = append(docs, doc)
		}
	}
	return docs
}
