package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// tox follows the environments that a tox command runs. It never runs tox, which would need the network.
func (r *Reader) tox(s scope, c *Check, args []string) bool {
	config, dir := r.toxConfig(s, args)
	if config == nil {
		c.Role, c.Obstacle = RoleTest, cmp.Or(c.Obstacle, "verify cannot find its settings")
		return true
	}
	if hasAny(args, "--notest") || len(args) > 0 && isAmong("list l config c exec e", args[0]) {
		c.Role = RoleInstall
		return true
	}
	var posargs []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, posargs = args[:i], args[i+1:]
	}
	asked := append(OptionValues(args, "-e"), s.env["TOXENV"])
	for _, arg := range args {
		if joined, ok := strings.CutPrefix(arg, "-e"); ok && !strings.HasPrefix(joined, "=") {
			asked = append(asked, joined)
		}
	}
	asksUnknown := unknownIn(strings.Join(slices.Concat(asked, OptionValues(args, "-f")), "")) != ""
	asked = append(config.completed(asked), config.selected(args)...)
	s.dir = dir
	sources := s.absolute()
	if r.exists(s.resolve("src")) {
		sources += "/src"
	}
	var rows []jobRun
	for _, name := range config.environments(strings.Join(asked, ",")) {
		env := toxEnvironment{toxConfig: config, name: name, posargs: posargs, scope: s, sources: sources}
		rows = append(rows, jobRun{[]string{name}, env.commands(r)})
	}
	if c.Calls = oneRow(s, "tox", rows); c.Calls == nil {
		c.Role, c.Obstacle = RoleTest, cmp.Or(c.Obstacle, "verify cannot work out its commands")
	} else if asksUnknown {
		c.Obstacle = s.obstacle
	}
	return true
}

// withoutToxPackage drops the option that gives tox a wheel to test, whose name only a shell can find.
// The project is installed from its sources.
func withoutToxPackage(words []*syntax.Word) []*syntax.Word {
	i := slices.IndexFunc(words, func(word *syntax.Word) bool { return word.Lit() == "--installpkg" })
	isTox := func(word *syntax.Word) bool { return path.Base(word.Lit()) == "tox" }
	if i < 0 || i+1 == len(words) || !slices.ContainsFunc(words[:i], isTox) {
		return words
	}
	return slices.Concat(words[:i], words[i+2:])
}

// expandBraces returns the names in "py{311,312}-a, lint".
func expandBraces(list string) []string {
	var names []string
	for queue := splitArguments(list); len(queue) > 0 && len(names)+len(queue) < 4*maxRows; queue = queue[1:] {
		before, rest, found := strings.Cut(queue[0], "{")
		if !found {
			names = append(names, strings.Fields(before)...)
			continue
		}
		choices, after, _ := strings.Cut(rest, "}")
		var expanded []string
		for choice := range strings.SplitSeq(choices, ",") {
			expanded = append(expanded, before+strings.TrimSpace(choice)+after)
		}
		queue = slices.Insert(queue, 1, expanded...)
	}
	return names
}

// selected returns the environments that have the factors given with -f, or a label given with -m.
func (c toxConfig) selected(args []string) []string {
	var names []string
	for _, factors := range OptionValues(args, "-f") {
		names = append(names, c.withFactors(factors)...)
	}
	for _, label := range OptionValues(args, "-m") {
		for _, line := range c["tox"]["labels"] {
			if name, list, _ := strings.Cut(line.text, "="); strings.TrimSpace(name) == label {
				names = append(names, list)
			}
		}
	}
	return names
}

// withFactors returns the listed environments that have some factors, less any that only CI knows.
func (c toxConfig) withFactors(factors string) []string {
	known := knownFactors(factors)
	return slices.DeleteFunc(expandBraces(strings.Join(textsOf(c["tox"]["envlist"]), ",")), func(name string) bool {
		return known == "" || !(toxEnvironment{name: name}).matches(known)
	})
}

// completed replaces a name such as <python>-mypy, whose version only CI knows, with the listed ones that it may be.
func (c toxConfig) completed(asked []string) (names []string) {
	for _, name := range asked {
		listed := slices.DeleteFunc(c.withFactors(name), func(name string) bool { return !c.isVersion(name) })
		if unknownIn(name) == "" || len(listed) == 0 {
			listed = []string{name}
		}
		names = append(names, listed...)
	}
	return names
}

func knownFactors(name string) string {
	name = strings.Replace(name, unknownIn(name), "", 1) // The value's name may have dashes too.
	isUnknown := func(factor string) bool { return strings.Contains(factor, unknownMark) }
	return strings.Join(slices.DeleteFunc(strings.Split(name, "-"), isUnknown), "-")
}

// environments returns those that were asked for, or else the list's, with one for all versions of Python.
func (c toxConfig) environments(asked string) []string {
	names := expandBraces(asked)
	if names == nil || unknownIn(asked) != "" {
		var mapped string
		for _, line := range slices.Concat(c["gh-actions"]["python"], c["gh"]["python"]) {
			mapped += " " + strings.NewReplacer(",", " ", ":", " ", "=", " ").Replace(line.text)
		}
		names = nil
		for _, line := range c["tox"]["envlist"] {
			names = append(names, expandBraces(line.text)...)
		}
		names = slices.DeleteFunc(names, func(name string) bool {
			return mapped != "" && !isAmong(mapped, name) && !hasAny(strings.Split(name, "-"), mapped)
		})
		for name := range strings.FieldsSeq(mapped) { // tox-gh also runs those that the list lacks.
			if c["gh"] != nil && c["testenv:"+name] != nil && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if names == nil {
		return []string{"py"}
	}
	var others []string
	return slices.DeleteFunc(names, func(name string) bool {
		_, factors, _ := strings.Cut(name, "-")
		isRepeat := slices.Contains(others, factors)
		if c.isVersion(name) {
			others = append(others, factors)
		}
		return c.isVersion(name) && isRepeat
	})
}

// isVersion reports whether an environment is the usual one, for some version of Python.
func (c toxConfig) isVersion(name string) bool {
	return strings.Trim(strings.Split(name, "-")[0], "py0123456789.t") == "" && c["testenv:"+name] == nil
}
