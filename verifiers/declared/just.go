package declared

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A justfile holds the recipes and variables of just.
type justfile struct {
	*Reader
	recipes   map[string]*justRecipe
	variables map[string]string
	// overridden names the variables that the command line sets.
	exported, overridden []string
	// exportsAll, isPositional and dir are its settings export, positional-arguments and working-directory.
	exportsAll, isPositional bool
	dir                      string
	// options are those of its setting shell.
	options shellOptions
	first   string
	done    map[string]bool
}

type justRecipe struct {
	parameters []string
	// dependencies holds each one's name and then its arguments.
	dependencies [][]string
	dir          string
	body         []sourceLine
}

// just follows the recipes that a just command names.
func (r *Reader) just(s scope, c *Check, args []string) bool {
	name := r.nearest(s.dir, append(OptionValues(args, "-f", "--justfile"), "justfile", "Justfile", ".justfile")...)
	if name == "" || hasAny(args, "--fmt --list -d --working-directory") {
		return false
	}
	j := &justfile{
		Reader: r, recipes: map[string]*justRecipe{}, done: map[string]bool{},
		variables: map[string]string{"$CI": "true"},
	}
	for variable, value := range s.env {
		j.variables["$"+variable] = value
	}
	for args = operands(args, "-f --justfile"); len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		variable, value, _ := strings.Cut(args[0], "=")
		j.variables[variable], j.overridden = value, append(j.overridden, variable)
	}
	j.parse(name, s.depth+1)
	s.dir = path.Join(path.Dir(name), j.dir)
	for variable, value := range j.variables {
		if j.exportsAll && isIdentifier(variable) || slices.Contains(j.exported, variable) {
			s = s.withEnv(variable, value)
		}
	}
	if len(args) == 0 {
		args = []string{j.first}
	}
	for len(args) > 0 {
		recipe := j.recipes[args[0]]
		if recipe == nil {
			return false
		}
		taken := min(len(args), 1+len(recipe.parameters))
		if strings.ContainsAny(strings.Join(recipe.parameters, ""), "*+") {
			taken = len(args)
		}
		c.Calls, args = append(c.Calls, j.run(s, args[:taken])...), args[taken:]
	}
	return true
}

func (j *justfile) parse(name string, depth int) {
	const quoted = `"[^"]*"|'[^']*'`
	header := regexp.MustCompile(`^@?([\w-]+)((?:` + quoted + `|[^:"'])*):([^=].*)?$`)
	word := regexp.MustCompile(`\((?:` + quoted + `|[^)])*\)|(?:` + quoted + `|\S)+`)
	var (
		recipe     *justRecipe
		attributes string
	)
	for _, line := range logicalLines(name, j.text(name)) {
		text := strings.TrimSpace(line.text)
		keyword, rest := cutWord(text)
		switch parts := header.FindStringSubmatch(strings.TrimSpace(withoutComment(text))); {
		case text == "" || !j.step(line.at, depth):
		case line.text[0] == ' ' || line.text[0] == '\t':
			if recipe != nil {
				recipe.body = append(recipe.body, sourceLine{text, line.at})
			}
		case text[0] == '[':
			attributes += text
		case keyword == "import":
			j.parse(path.Join(path.Dir(name), strings.Trim(rest, `"'`)), depth+1)
		case parts == nil:
			recipe = nil
			j.assign(text)
		default:
			recipe = &justRecipe{parameters: word.FindAllString(parts[2], -1)}
			for _, dependency := range word.FindAllString(strings.ReplaceAll(parts[3], "&&", ""), -1) {
				call := word.FindAllString(strings.Trim(dependency, "()"), -1)
				recipe.dependencies = append(recipe.dependencies, call)
			}
			j.add(parts[1], recipe, attributes)
			attributes = ""
		}
	}
}

func (j *justfile) add(name string, recipe *justRecipe, attributes string) {
	words := splitName(attributes)
	if hasAny(words, "windows macos") && !hasAny(words, "linux unix") {
		return
	}
	if _, rest, found := strings.Cut(attributes, "working-directory"); found {
		dir, _, _ := strings.Cut(rest, "]")
		recipe.dir = strings.Trim(dir, `:()"' `)
	}
	if j.recipes[name] = recipe; j.first == "" {
		j.first = name
	}
}

func (j *justfile) assign(statement string) {
	left, expression, found := strings.Cut(statement, ":=")
	words := strings.Fields(left)
	j.exportsAll = j.exportsAll || strings.Join(words, " ") == "set export" && !strings.Contains(expression, "false")
	j.isPositional = j.isPositional || hasAny(words, "positional-arguments") && !strings.Contains(expression, "false")
	if !found || len(words) == 0 {
		return
	}
	name := words[len(words)-1]
	switch words[0] {
	case "set":
		if name == "working-directory" {
			j.dir = justValue(expression, nil)
		}
		if name == "shell" {
			isMark := func(r rune) bool { return strings.ContainsRune(`[], "'`, r) }
			j.options = shellOptions{}.with(strings.FieldsFunc(expression, isMark)...)
		}
		return
	case "alias":
		j.recipes[name] = &justRecipe{dependencies: [][]string{{strings.TrimSpace(expression)}}}
	case "export":
		j.exported = append(j.exported, name)
	}
	if !slices.Contains(j.overridden, name) {
		j.variables[name] = justValue(expression, j.variables)
	}
}

// run returns the commands of a recipe, given its name and arguments.
func (j *justfile) run(s scope, call []string) []*Check {
	recipe, key := j.recipes[call[0]], strings.Join(call, " ")
	if j.done[key] || !j.step(s.source, s.depth) {
		return nil
	}
	j.done[key] = true
	if recipe == nil {
		return j.script(s, call[0]+" "+unreadMark)
	}
	s = s.named(call[0])
	s.depth++
	own, variables, args := s.in(recipe.dir), maps.Clone(j.variables), call[1:]
	for i, parameter := range recipe.parameters {
		name, fallback, hasDefault := strings.Cut(parameter, "=")
		value := ""
		switch {
		case i < len(args) && strings.ContainsAny(name, "*+"):
			value = strings.Join(args[i:], " ")
		case i < len(args):
			value = args[i]
		case hasDefault:
			value = justValue(fallback, variables)
		}
		variable := strings.TrimLeft(name, "*+$")
		if variables[variable] = value; j.exportsAll || strings.Contains(name, "$") {
			own = own.withEnv(variable, value)
		}
	}
	var checks []*Check
	for _, dependency := range recipe.dependencies {
		if len(dependency) > 0 {
			inner := dependency[:1:1]
			for _, arg := range dependency[1:] {
				inner = append(inner, justValue(arg, variables))
			}
			checks = append(checks, j.run(s, inner)...)
		}
	}
	if !j.isPositional {
		call = nil
	}
	return append(checks, j.body(own, recipe.body, variables, call)...)
}

// body reads the lines of a recipe. The parameters are those of their shell, and start with $0.
func (j *justfile) body(s scope, lines []sourceLine, variables map[string]string, params []string) []*Check {
	fill := func(text string) string {
		return fillBraces(text, func(expression string) string { return justValue(expression, variables) })
	}
	var checks []*Check
	for i, line := range lines {
		s.source, s.options = line.at, j.options
		if i == 0 && strings.HasPrefix(line.text, "#!") {
			if !strings.Contains(line.text, "sh") {
				return j.script(s, unreadMark)
			}
			s.options = shellOptions{}.with(strings.Fields(line.text)...)
			var script strings.Builder
			for _, line := range lines {
				script.WriteString(fill(line.text) + "\n")
			}
			return j.script(s, script.String(), params...)
		}
		checks = append(checks, j.recipeLine(s, fill(line.text), params...)...)
	}
	return checks
}

// fillBraces replaces each {{ expression }} in a text.
func fillBraces(text string, evaluate func(expression string) string) string {
	var out strings.Builder
	for out.Len() <= maxValueBytes {
		before, rest, found := strings.Cut(text, "{{")
		if out.WriteString(before); !found {
			return out.String()
		}
		var expression string
		expression, text, _ = strings.Cut(rest, "}}")
		out.WriteString(evaluate(strings.TrimSpace(expression)))
	}
	return unreadMark
}
