package buildtree

import (
	"maps"
	"slices"
)

// noteVersions records which version of each source the command has read.
func (c *Command) noteVersions(r *stageRecord) {
	for name, use := range c.uses {
		if e := c.tree.index.Files[name]; use.Reads() && e.isSource() && len(c.stage.Outputs) > 0 {
			if r.Versions == nil {
				r.Versions = map[string]string{}
			}
			r.Versions[name] = e.Origin
		}
	}
}

// UnreadEdit returns a source that went into a stage's outputs, has changed since, and has not been read again,
// or "". The tool may then not know that it depends on that file, as when a build script does not declare it.
// A stage with the same outputs may have done the work.
func (t *Tree) UnreadEdit(stage string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.index.Stages[stage]
	if r == nil {
		return ""
	}
	records := slices.Collect(maps.Values(t.index.Stages))
	var unread []string
	for name, version := range r.Versions {
		e := t.index.Files[name]
		hasRead := func(other *stageRecord) bool {
			return other.Versions[name] == e.Origin && slices.Equal(other.Outputs, r.Outputs)
		}
		if e.isSource() && e.Origin != version && !slices.ContainsFunc(records, hasRead) {
			unread = append(unread, name)
		}
	}
	if unread == nil {
		return ""
	}
	return slices.Min(unread)
}
