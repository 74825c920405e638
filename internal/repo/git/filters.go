package git

import (
	"context"
	"slices"
	"strings"
)

// Filters names the filter drivers that git has configured in dir. Git starts
// their programs even for a plain status or diff.
func (r Repository) Filters(ctx context.Context, dir string) ([]string, error) {
	out, err := r.git.In(dir).Run(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\..*\.`)
	if answeredNo(err) {
		return nil, nil
	}
	var names []string
	for key := range Records(out) {
		names = append(names, key[len("filter."):strings.LastIndexByte(key, '.')])
	}
	slices.Sort(names)
	return slices.Compact(names), err
}
