package declared

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"example.com/verify/result"
)

// A table is a value in a TOML file, where the same key may hold a string, a list or a table.
type table struct{ value any }

func (r *Reader) toml(name string) table {
	var root map[string]any
	if err := toml.Unmarshal([]byte(r.text(name)), &root); err != nil {
		at := result.Location{Path: name, Line: 1}
		if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
			at.Line, _ = decodeErr.Position()
		}
		r.refuse(at, "it is not valid TOML: %s", strings.TrimPrefix(err.Error(), "toml: "))
		return table{}
	}
	return table{root}
}

func (t table) get(keys ...string) table {
	for _, key := range keys {
		entries, _ := t.value.(map[string]any)
		t = table{entries[key]}
	}
	return t
}

func (t table) keys() []string {
	entries, _ := t.value.(map[string]any)
	return slices.Sorted(maps.Keys(entries))
}

func (t table) text() string {
	text, _ := t.value.(string)
	return text
}

// list returns the items of an array. Any other value is a list of one.
func (t table) list() []table {
	items, isList := t.value.([]any)
	if !isList && t.value != nil {
		return []table{t}
	}
	var list []table
	for _, item := range items {
		list = append(list, table{item})
	}
	return list
}

func (t table) texts() []string {
	var texts []string
	for _, item := range t.list() {
		if item.text() != "" {
			texts = append(texts, item.text())
		}
	}
	return texts
}

// withTableEnv adds the variables of a table.
func withTableEnv(s scope, env table) scope {
	for _, name := range env.keys() {
		if value := env.get(name).text(); value != "" {
			s = s.withEnv(name, fillTemplate(s, value))
		}
	}
	return s
}

// fillTemplate fills in the project's folder, as mise and Poe spell it. Their other values are left unread.
func fillTemplate(s scope, text string) string {
	root := s.absolute()
	text = strings.NewReplacer("{{config_root}}", root, "{{ config_root }}", root, "${POE_ROOT}", root).Replace(text)
	for {
		before, rest, opens := strings.Cut(text, "{{")
		_, after, closes := strings.Cut(rest, "}}")
		if !opens || !closes {
			return text
		}
		text = before + unreadMark + after
	}
}

// lineOf returns the first line of a text that holds a phrase, or 1.
func lineOf(text, phrase string) int {
	return 1 + strings.Count(text[:max(0, strings.Index(text, phrase))], "\n")
}

// lineOfTask returns the line at which a key of a table is defined, however the file spells it.
func lineOfTask(text, table, key string) int {
	start := lineOf(text, table+"]")
	for i, line := range strings.Split(strings.ReplaceAll(text, `"`, ""), "\n") {
		name, _, _ := strings.Cut(line, "=")
		name, _, _ = strings.Cut(strings.TrimSpace(name), ".")
		if strings.HasSuffix(line, table+"."+key+"]") || name == key && i >= start {
			return i + 1
		}
	}
	return start
}
