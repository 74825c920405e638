package declared

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/verify/result"
)

// A node is a value in a YAML file. The zero node stands for one that is absent.
type node struct {
	*yaml.Node
	reader *Reader
	file   string
}

// An entry is a key of a mapping, and its value.
type entry struct {
	key string
	node
}

// yaml returns the last document of a file, or the zero node if the file is missing or refused.
// GitLab puts a header in a document of its own.
func (r *Reader) yaml(name string) node { return r.parseYAML(name, r.text(name)) }

func (r *Reader) parseYAML(name, text string) node {
	var last node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if err != nil && !errors.Is(err, io.EOF) {
			at := result.Location{Path: name, Line: 1}
			cause := strings.TrimPrefix(err.Error(), "yaml: ")
			if _, err := fmt.Sscanf(cause, "line %d:", &at.Line); err == nil {
				_, cause, _ = strings.Cut(cause, ": ")
			}
			r.refuse(at, "it is not valid YAML: %s", cause)
			return node{}
		}
		if err != nil {
			return last
		}
		if content := (node{reader: r, file: name}).child(document.Content[0]); content.exists() {
			last = content
		}
	}
}

func (n node) child(inner *yaml.Node) node {
	if n.Node = inner; inner.Kind == yaml.AliasNode {
		n.Node = inner.Alias
	}
	return n
}

func (n node) exists() bool    { return n.Node != nil && n.Tag != "!!null" }
func (n node) isMapping() bool { return n.Node != nil && n.Kind == yaml.MappingNode }
func (n node) isList() bool    { return n.Node != nil && n.Kind == yaml.SequenceNode }

func (n node) location() result.Location { return result.Location{Path: n.file, Line: n.Line} }

// text returns a scalar, or "".
func (n node) text() string {
	if !n.exists() {
		return ""
	}
	return n.Value
}

// textStart is where the first line of a scalar stands.
func (n node) textStart() result.Location {
	at := n.location()
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		at.Line++
	}
	return at
}

// entries returns a mapping's entries in order, after those that it merges in with <<.
func (n node) entries() []entry { return n.mergedEntries(0) }

func (n node) mergedEntries(depth int) []entry {
	if !n.isMapping() || depth > 0 && !n.reader.step(n.location(), depth) {
		return nil
	}
	var merged, own []entry
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := n.Content[i].Value, n.child(n.Content[i+1])
		if key != "<<" {
			own = append(own, entry{key, value})
			continue
		}
		for _, other := range slices.Backward(value.list()) {
			merged = override(merged, other.mergedEntries(depth+1))
		}
	}
	return override(merged, own)
}

// override returns the entries of both lists. Those of the second replace any with the same key.
func override(first, second []entry) []entry {
	if first == nil {
		return second
	}
	replaced := map[string]bool{}
	for _, e := range second {
		replaced[e.key] = true
	}
	return append(slices.DeleteFunc(slices.Clone(first), func(e entry) bool { return replaced[e.key] }), second...)
}

func find(entries []entry, key string) node {
	for _, e := range slices.Backward(entries) {
		if e.key == key {
			return e.node
		}
	}
	return node{}
}

// get follows keys through nested mappings.
func (n node) get(keys ...string) node {
	for _, key := range keys {
		n = n.value(key)
	}
	return n
}

// value lists the entries only if the mapping merges others in, since most lookups miss.
func (n node) value(key string) node {
	if !n.isMapping() {
		return node{}
	}
	merges := false
	for i := len(n.Content) - 2; i >= 0; i -= 2 {
		if n.Content[i].Value == key {
			return n.child(n.Content[i+1])
		}
		merges = merges || n.Content[i].Value == "<<"
	}
	if !merges {
		return node{}
	}
	return find(n.entries(), key)
}

// list returns the items of a sequence. Any other value is a list of one.
func (n node) list() []node {
	switch {
	case !n.exists():
		return nil
	case !n.isList():
		return []node{n}
	}
	items := make([]node, len(n.Content))
	for i, item := range n.Content {
		items[i] = n.child(item)
	}
	return items
}

func (n node) texts() []string {
	var texts []string
	for _, item := range n.list() {
		texts = append(texts, item.text())
	}
	return texts
}
