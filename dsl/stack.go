package dsl

import (
	"errors"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
)

const (
	stackFile    = "stack.hcl"
	profilesFile = "profiles.hcl"
	// builtInPrefix starts the name of each file that is part of verify itself.
	builtInPrefix = "builtin:"
)

// A Stack is a built-in module, with the detector that supplies its variables.
type Stack struct {
	Name string
	// Files holds stack.hcl and the scripts that it names. A profiles.hcl there is the catalog of the same name.
	Files fs.FS
	// Detect examines a folder, which is given from the root. It returns an
	// error that wraps [ErrNoProject] if the stack has nothing to check there.
	Detect func(dir string) (Detection, error)
}

// ErrNoProject says that a folder holds no project of a stack.
var ErrNoProject = errors.New("there is no project of this stack")

// A Detection is what a stack found in a folder.
type Detection struct {
	// Marker is the file that made the folder a project, from the root.
	Marker string
	// Variables is a struct. Its field FooBar is the module's var.foo_bar.
	Variables any
}

// Source returns the stack's module.
func (s Stack) Source() (Source, error) {
	text, err := fs.ReadFile(s.Files, stackFile)
	return Source{Name: path.Join(builtInPrefix+s.Name, stackFile), Text: text}, err
}

// HasProfiles reports whether there is a catalog of the stack's name.
func (s Stack) HasProfiles() bool {
	_, err := fs.Stat(s.Files, profilesFile)
	return err == nil
}

func (l *loader) stackNamed(name string) (Stack, bool) {
	i := slices.IndexFunc(l.opts.Stacks, func(s Stack) bool { return s.Name == name })
	if i < 0 {
		return Stack{}, false
	}
	return l.opts.Stacks[i], true
}

func (l *loader) stackNames() []string {
	names := make([]string, len(l.opts.Stacks))
	for i, s := range l.opts.Stacks {
		names[i] = s.Name
	}
	return names
}

// fromGo converts a detector's data. Unlike gocty, it needs no tags, takes in
// the fields of embedded structs, and makes a nil slice empty and not null.
func fromGo(v reflect.Value) cty.Value {
	switch v.Kind() {
	case reflect.String:
		return cty.StringVal(v.String())
	case reflect.Bool:
		return cty.BoolVal(v.Bool())
	case reflect.Int:
		return cty.NumberIntVal(v.Int())
	case reflect.Slice:
		elements := make([]cty.Value, v.Len())
		for i := range elements {
			elements[i] = fromGo(v.Index(i))
		}
		return cty.TupleVal(elements)
	case reflect.Map:
		entries := map[string]cty.Value{}
		for key, element := range v.Seq2() {
			entries[key.String()] = fromGo(element)
		}
		return cty.ObjectVal(entries)
	case reflect.Struct:
		fields := map[string]cty.Value{}
		eachField(v, func(name string, field reflect.Value) { fields[name] = fromGo(field) })
		return cty.ObjectVal(fields)
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return cty.NullVal(cty.DynamicPseudoType)
		}
		return fromGo(v.Elem())
	}
	panic("a detector gave a variable of type " + v.Type().String())
}

// eachField calls visit for the exported fields of a struct, with their names in HCL.
func eachField(v reflect.Value, visit func(name string, field reflect.Value)) {
	for i := range v.NumField() {
		switch field := v.Type().Field(i); {
		case field.Anonymous:
			eachField(v.Field(i), visit)
		case field.IsExported():
			visit(snakeCase(field.Name), v.Field(i))
		}
	}
}

// A fact is one of a detector's variables, before and after [fromGo].
type fact struct {
	given any
	value cty.Value
}

// variablesOf converts what a detector found, but for what is the same as in the module's last use.
func (m *module) variablesOf(found Detection) map[string]cty.Value {
	variables := make(map[string]cty.Value, len(m.facts))
	eachField(reflect.ValueOf(found.Variables), func(name string, field reflect.Value) {
		if last, isKnown := m.facts[name]; !isKnown || !reflect.DeepEqual(last.given, field.Interface()) {
			m.facts[name] = fact{field.Interface(), fromGo(field)}
		}
		variables[name] = m.facts[name].value
	})
	return variables
}

// snakeCase gives "foo_bar" for FooBar, and "junit" for JUnit.
func snakeCase(name string) string {
	var snake strings.Builder
	afterLower := false
	for _, r := range name {
		if afterLower && unicode.IsUpper(r) {
			snake.WriteByte('_')
		}
		afterLower = unicode.IsLower(r)
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}
