package clients

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A document is a JSON file that is being added to. All that it held stays as it
// was, to the byte: order, comments and white space.
type document struct {
	root hujson.Value
	// newline and indent are the file's own.
	newline, indent string
	// err is the first thing that went wrong. After it, nothing is added.
	err error
}

// jsonFile is a settings file in JSON, with or without comments.
func jsonFile(name string, edits ...func(*document)) file {
	return file{name: name, merge: func(text []byte) ([]byte, error) {
		d := &document{newline: newline(text), indent: "  "}
		if len(bytes.TrimSpace(text)) == 0 {
			text = []byte("{}" + d.newline)
		}
		if d.root, d.err = hujson.Parse(text); d.err != nil {
			return nil, errors.New(strings.TrimPrefix(d.err.Error(), "hujson: "))
		}
		if top, ok := d.root.Value.(*hujson.Object); ok && len(top.Members) > 0 {
			if before := string(top.Members[0].Name.BeforeExtra); strings.Contains(before, "\n") {
				d.indent = cmp.Or(before[len(strings.TrimRight(before, " \t")):], d.indent)
			}
		}
		for _, edit := range edits {
			edit(d)
		}
		return d.root.Pack(), d.err
	}}
}

// setDefault gives a key a value if it has none, and returns the one that it then has.
func (d *document) setDefault(value any, path ...string) *hujson.Value {
	if len(path) == 0 {
		return &d.root
	}
	above, key := path[:len(path)-1], path[len(path)-1]
	object, ok := d.setDefault(struct{}{}, above...).Value.(*hujson.Object)
	if !ok {
		d.err = cmp.Or(d.err, fmt.Errorf("%s is not an object", cmp.Or(strings.Join(above, "."), "the top level")))
		return &hujson.Value{}
	}
	// Of two equal keys, JavaScript takes the later.
	for i, member := range slices.Backward(object.Members) {
		if member.Name.Value.(hujson.Literal).String() == key {
			return &object.Members[i].Value
		}
	}
	member := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(key)}, Value: d.encode(value, len(path))}
	member.Name.BeforeExtra, object.AfterExtra = d.newLine(object.AfterExtra, len(path))
	member.Value.BeforeExtra = hujson.Extra(" ")
	object.Members = append(object.Members, member)
	return &object.Members[len(object.Members)-1].Value
}

// addUnless appends a value to a list, unless some string within the list is like it.
func (d *document) addUnless(like func(string) bool, value any, path ...string) {
	place := d.setDefault([]string{}, path...)
	list, ok := place.Value.(*hujson.Array)
	if !ok {
		d.err = cmp.Or(d.err, fmt.Errorf("%s is not a list", strings.Join(path, ".")))
		return
	}
	for v := range place.All() {
		if text, ok := v.Value.(hujson.Literal); ok && like(text.String()) {
			return
		}
	}
	element := d.encode(value, len(path)+1)
	element.BeforeExtra, list.AfterExtra = d.newLine(list.AfterExtra, len(path)+1)
	list.Elements = append(list.Elements, element)
}

// include appends the strings that a list lacks.
func (d *document) include(texts []string, path ...string) {
	for _, text := range texts {
		d.addUnless(func(other string) bool { return other == text }, text, path...)
	}
}

func (d *document) encode(value any, depth int) hujson.Value {
	text, err := json.MarshalIndent(value, strings.Repeat(d.indent, depth), d.indent)
	parsed, parseErr := hujson.Parse(bytes.ReplaceAll(text, []byte("\n"), []byte(d.newline)))
	d.err = cmp.Or(d.err, err, parseErr)
	return parsed
}

// newLine returns what goes before and after a new last entry. A comment that
// followed the old one stays with it.
func (d *document) newLine(closing hujson.Extra, depth int) (before, after hujson.Extra) {
	comments := strings.TrimRight(string(closing), " \t\r\n")
	lineAt := func(depth int) string { return d.newline + strings.Repeat(d.indent, depth) }
	return hujson.Extra(comments + lineAt(depth)), hujson.Extra(lineAt(depth - 1))
}
