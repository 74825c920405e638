package buildtree

import (
	"path/filepath"

	"example.com/verify/internal/repo/stamp"
)

// A Peek is a tree's index, read without opening the tree.
type Peek struct {
	index   *index
	project string
}

// Peek reads a tree's index. The next sync may find that the tree is not as it says.
func (p Pool) Peek(opts Options) *Peek {
	l := p.layout(opts)
	return &Peek{loadIndex(l.indexPath(), l.VisibleRoot()), l.Project}
}

// Key is [Tree.Key].
func (p *Peek) Key(stage string) string {
	if r := p.index.Stages[stage]; r != nil {
		return r.Key
	}
	return ""
}

// ExportsAreIntact reports whether the ignored files that a stage wrote to the project are
// those of the run with this key, and untouched since but by other stages.
func (p *Peek) ExportsAreIntact(stage, key string) bool {
	r := p.index.Stages[stage]
	if r == nil || r.ExportKey != key {
		return false
	}
	for name := range r.Exports {
		left, ok := p.index.Exported[name]
		if ok && left != (diskFile{stamp: stamp.OfLink(filepath.Join(p.project, name))}).hash() {
			return false
		}
	}
	return true
}
