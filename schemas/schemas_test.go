package schemas_test

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"example.com/verify/reports"
	"example.com/verify/result"
	"example.com/verify/schemas"
)

func load(t *testing.T, text []byte) *jsonschema.Schema {
	t.Helper()
	var schema jsonschema.Schema
	if err := json.Unmarshal(text, &schema); err != nil {
		t.Fatal(err)
	}
	return &schema
}

func validate(t *testing.T, schema, document []byte) error {
	t.Helper()
	resolved, err := load(t, schema).Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	var value any
	if err := json.Unmarshal(document, &value); err != nil {
		t.Fatal(err)
	}
	return resolved.Validate(value)
}

// constants reads package result's source for the values of each named string type.
func constants(t *testing.T) map[string][]any {
	t.Helper()
	files, err := filepath.Glob("../result/*.go")
	if err != nil {
		t.Fatal(err)
	}
	values := map[string][]any{}
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.ValueSpec)
			if !ok || len(spec.Values) != 1 {
				continue
			}
			typeName, named := spec.Type.(*ast.Ident)
			if literal, ok := spec.Values[0].(*ast.BasicLit); ok && named {
				value, _ := strconv.Unquote(literal.Value)
				values[typeName.Name] = append(values[typeName.Name], value)
			}
		}
	}
	delete(values, "Kind") // Parsers add their own.
	return values
}

// A walk compares a schema with a Go type.
type walk struct {
	*testing.T
	defs  map[string]*jsonschema.Schema
	enums map[string][]any
}

func (w walk) compare(at string, schema *jsonschema.Schema, typ reflect.Type) {
	if typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	schema = w.resolve(schema)
	want := map[reflect.Kind]string{
		reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Int64: "integer",
		reflect.Slice: "array", reflect.Struct: "object",
	}[typ.Kind()]
	if schema.Type != want {
		w.Fatalf("%s: the schema says %q, but the type is %s", at, schema.Type, typ)
	}
	if diff := cmp.Diff(w.enums[typ.Name()], schema.Enum); diff != "" {
		w.Errorf("%s: enum (-constants +schema):\n%s", at, diff)
	}
	switch typ.Kind() {
	case reflect.Slice:
		w.compare(at+"[]", schema.Items, typ.Elem())
	case reflect.Struct:
		w.compareFields(at, schema, typ)
	}
}

func (w walk) compareFields(at string, schema *jsonschema.Schema, typ reflect.Type) {
	unmatched := maps.Clone(schema.Properties)
	for _, field := range reflect.VisibleFields(typ) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous || !field.IsExported() || name == "-" {
			continue
		}
		property := unmatched[name]
		delete(unmatched, name)
		if property == nil {
			w.Errorf("%s.%s is not in the schema", at, name)
			continue
		}
		// Reports that an earlier release stored must stay valid.
		addedLater := slices.Contains([]string{"notChecked"}, name)
		if always := options == "" && !addedLater; always != slices.Contains(schema.Required, name) {
			w.Errorf("%s.%s: required should be %t", at, name, always)
		}
		if w.resolve(property).Description == "" {
			w.Errorf("%s.%s has no description", at, name)
		}
		w.compare(at+"."+name, property, field.Type)
	}
	for name := range unmatched {
		w.Errorf("%s.%s is only in the schema", at, name)
	}
}

func (w walk) resolve(schema *jsonschema.Schema) *jsonschema.Schema {
	if name, ok := strings.CutPrefix(schema.Ref, "#/$defs/"); ok {
		return w.defs[name]
	}
	return schema
}

func TestSchemasMatchTheTypes(t *testing.T) {
	for typ, text := range map[reflect.Type][]byte{
		reflect.TypeFor[result.Run]():     schemas.Run(),
		reflect.TypeFor[result.Command](): schemas.Command(),
		reflect.TypeFor[result.Request](): schemas.Request(),
	} {
		t.Run(typ.Name(), func(t *testing.T) {
			schema := load(t, text)
			walk{t, schema.Defs, constants(t)}.compare(typ.Name(), schema, typ)
			if got := *schema.Properties["schemaVersion"].Const; got != float64(result.SchemaVersion) {
				t.Errorf("schemaVersion is %v, want %d", got, result.SchemaVersion)
			}
		})
	}
}

func TestSharedDefinitionsAreEqual(t *testing.T) {
	run := load(t, schemas.Run())
	for name, definition := range load(t, schemas.Command()).Defs {
		if other := run.Defs[name]; other != nil && !reflect.DeepEqual(definition, other) {
			t.Errorf("the run and command schemas define %s differently", name)
		}
	}
}

func TestOutputIsValid(t *testing.T) {
	problems := []result.Problem{{
		Kind: result.KindUnformatted, Category: result.CategoryFormat, Severity: result.SeverityError,
		Location: result.Location{Path: "a.go", Line: 1}, Fix: &result.Fix{},
	}}
	var run, command bytes.Buffer
	if err := reports.Write(&run, reports.JSON, &result.Run{
		Verdict: result.VerdictFailed, Config: result.Config{Source: result.SourceWorktree}, Problems: problems,
		Stages: []result.Stage{{Name: "format", Status: result.StatusFailed}},
	}, reports.Options{}); err != nil {
		t.Fatal(err)
	}
	if err := reports.WriteCommand(&command, reports.JSON, &result.Command{
		Outcome: result.Outcome{Code: result.CodeApprovalRequired}, Approval: &result.Approval{Risk: result.RiskScript},
	}, reports.Options{}); err != nil {
		t.Fatal(err)
	}

	for name, test := range map[string]struct {
		schema   []byte
		document string
		valid    bool
	}{
		"run":                     {schemas.Run(), run.String(), true},
		"run with a new property": {schemas.Run(), strings.Replace(run.String(), "{", `{"later": 1,`, 1), true},
		"run with a bad verdict":  {schemas.Run(), strings.Replace(run.String(), `"failed"`, `"fine"`, 1), false},
		"run with a null list":    {schemas.Run(), strings.Replace(run.String(), "[]", "null", 1), false},
		"command":                 {schemas.Command(), command.String(), true},
		"command as a run":        {schemas.Run(), command.String(), false},
		"request": {
			schemas.Request(), `{"profile": "maven.test", "extraArgs": ["-Dtest=CartTest"]}`, true,
		},
		"misspelt request": {schemas.Request(), `{"profile": "maven.test", "args": []}`, false},
	} {
		if err := validate(t, test.schema, []byte(test.document)); (err == nil) != test.valid {
			t.Errorf("%s: valid should be %t, but the error is %v", name, test.valid, err)
		}
	}
}
