package dsl_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/verify/dsl"
	"example.com/verify/internal/catalogs"
	"example.com/verify/internal/textfile"
	"example.com/verify/parsers"
	"example.com/verify/verifiers"
)

var update = flag.Bool("update", false, "rewrite the generated tables of the manual")

// A page holds a table between the lines "<!-- table: NAME -->" and "<!-- end of table -->".
func TestTablesOfTheManual(t *testing.T) {
	tables, used := manualTables(t), map[string]bool{}
	marked := regexp.MustCompile(`(?s)<!-- table: (\S+) -->\n.*?<!-- end of table -->`)
	pages, _ := filepath.Glob("../docs/*.md")
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		got := string(textfile.Plain(text))
		want := marked.ReplaceAllStringFunc(got, func(section string) string {
			name := marked.FindStringSubmatch(section)[1]
			if used[name] = true; tables[name] == "" {
				t.Errorf("%s: there is no table named %q", page, name)
			}
			return fmt.Sprintf("<!-- table: %s -->\n%s<!-- end of table -->", name, tables[name])
		})
		switch {
		case got == want:
		case !*update:
			t.Errorf("%s is out of date; run go test ./dsl -run TablesOfTheManual -update", page)
		default:
			if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	for name := range tables {
		if !used[name] {
			t.Errorf("no page has the lines <!-- table: %s --> and <!-- end of table -->", name)
		}
	}
}

func manualTables(t *testing.T) map[string]string {
	file := dsl.ConfigFile()
	common := file.Block("defaults")
	tables := map[string]string{
		"blocks":    blocksTable(file),
		"command":   attributesTable(common.Attributes),
		"defaults":  mergeTable(common),
		"functions": functionsTable(),
		"catalogs":  catalogsTable(t),
	}
	blocks := slices.Concat(file.Blocks, file.Block("profile").Blocks)
	for _, block := range blocks {
		attributes := block.Attributes
		if _, runs := block.Attribute("command"); runs {
			attributes = attributes[len(common.Attributes):]
		}
		if len(attributes) > 0 {
			tables[block.Type] = attributesTable(attributes)
		}
	}
	return tables
}

func row(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return strings.ReplaceAll("| "+strings.Join(cells, " | ")+" |\n", "|  |", "| |")
}

func header(cells ...string) string {
	return row(cells...) + strings.Repeat("|---", len(cells)) + "|\n"
}

func codeList(words []string) string { return "`" + strings.Join(words, "`, `") + "`" }

func blocksTable(file *dsl.Block) string {
	table := header("Block", "Says")
	for _, block := range file.Blocks {
		form := "`" + block.Type + "`"
		if block.Named {
			form = "`" + block.Type + ` "name"` + "`"
		}
		if block.Once {
			form += ", at most once"
		}
		table += row(form, block.Meaning)
	}
	return table
}

func attributesTable(attributes []dsl.Attribute) string {
	table := header("Attribute", "Takes", "Meaning", "Default")
	for _, attr := range attributes {
		if attr.Required {
			attr.Default = "required"
		}
		table += row("`"+attr.Name+"`", attr.Type.String(), attr.Meaning, attr.Default)
	}
	return table
}

func mergeTable(defaults *dsl.Block) string {
	names := map[dsl.Merge][]string{}
	for _, attr := range defaults.Attributes {
		names[attr.Type.Merge] = append(names[attr.Type.Merge], attr.Name)
	}
	return header("Attributes", "Where a command has its own too") +
		row(codeList(names[dsl.MergeByKey]), "they merge by key, and the command's wins. `null` takes a key away") +
		row(codeList(names[dsl.Append]), "the lists add up") +
		row("the rest, and each attribute of `limits`", "the command's replaces the default")
}

func functionsTable() string {
	table := header("For", "Functions")
	for _, group := range dsl.Functions() {
		var names []string
		for _, f := range group.Functions {
			names = append(names, f.Name())
		}
		table += row(group.Name, codeList(names))
	}
	return table
}

func catalogsTable(t *testing.T) string {
	table := header("Catalog", "Profiles")
	opts := dsl.Options{Parsers: parsers.Names(), Catalogs: catalogs.FS(), Stacks: verifiers.Modules(nil)}
	for _, name := range slices.Sorted(slices.Values(opts.CatalogNames())) {
		config, err := dsl.Load(source(fmt.Sprintf("catalog %q {}", name)), opts)
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, p := range config.Profiles {
			names = append(names, p.Name)
		}
		table += row("`"+name+"`", codeList(names))
	}
	return table
}
