package engine

import (
	"context"
	"maps"
	"path/filepath"
	"strings"

	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/exec/trace"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/testtool"
)

// overlooked are sources that a tool's own build cache does not track, such as a C header that a Go
// package includes from another folder. options are the flags that make the tool rebuild when they change.
type overlooked struct {
	*testtool.Overlooked
	options string
}

func (e *engine) findOverlooked(ctx context.Context) []overlooked {
	var all []overlooked
	for _, tool := range e.testTools {
		if tool.Overlooked == nil {
			continue
		}
		if found := tool.Overlooked(e.sourcesIn(ctx, ".")); found != nil {
			files := make([]snapshot.File, len(found.Files))
			for i, name := range found.Files {
				files[i], _ = e.state.Sources.Lookup(name)
			}
			all = append(all, overlooked{found, found.Options(snapshot.DigestOf(files))})
		}
	}
	return all
}

// addTo returns a command's variables with the options.
func (o overlooked) addTo(env map[string]string) map[string]string {
	with := map[string]string{}
	maps.Copy(with, env)
	with[o.Variable] = strings.TrimSpace(env[o.Variable] + " " + o.options)
	return with
}

// countIn adds the files to the usage of a command that started the tool, which need not have opened them.
func (o overlooked) countIn(usage *runner.Usage) {
	if usage == nil || usage.Project == nil {
		return
	}
	for _, uses := range []trace.Uses{usage.Shared, usage.Writable} {
		for program, use := range uses {
			if use&trace.Exec != 0 && filepath.Base(program) == o.Program {
				for _, name := range o.Files {
					usage.Project[name] |= trace.Read
				}
				return
			}
		}
	}
}
