package declared

import (
	"path"
	"slices"
	"strings"
)

// pipPackagesOf returns what a command has pip install from the index, with the lines of its requirements files.
func (r *Reader) pipPackagesOf(c *Check) (names []string) {
	for _, leaf := range c.Leaves() {
		tool := leaf.Tool
		if leaf.Is("sudo") {
			tool = unwrap(scope{}, operands(tool[1:], "")).tool
		}
		if n := matchLength("pip+install uv+pip+install pipx+install pipx+inject uv+tool+install", tool); n > 0 {
			names = append(names, r.requirements(leaf.Dir, tool[n:], map[string]bool{})...)
		}
	}
	return names
}

// requirements returns the packages among the arguments of pip, or the lines of a file, that are given from a folder.
func (r *Reader) requirements(dir string, args []string, seen map[string]bool) (names []string) {
	const valued = `-r --requirement -c --constraint -e --editable -i --index-url --extra-index-url -f --find-links
		-t --target --python --only-binary --no-binary --upgrade-strategy --prefix --timeout --retries
		--with-requirements --group`
	for _, file := range OptionValues(args, "-r", "--requirement", "--with-requirements") {
		if file = path.Join(dir, file); !seen[file] {
			seen[file] = true
			names = append(names, r.requirements(path.Dir(file), requirementLines(r.text(file)), seen)...)
		}
	}
	for args = operands(args, valued); len(args) > 0; args = operands(args[1:], valued) {
		name := RequirementName(args[0])
		if name != "" && !isAmong("pip setuptools wheel", name) && !strings.HasPrefix(name, ".") &&
			!strings.ContainsAny(args[0], "/$") {
			names = append(names, args[0])
		}
	}
	return names
}

// constrain gives the Python tools that are fetched for a command the versions in its job's files of constraints.
func (r *Reader) constrain(c *Check, earlier []*Check) {
	if c.Fetch.Manager != "pip" {
		return
	}
	for _, install := range (&Check{Calls: earlier}).Leaves() {
		if install.Job != c.Job || matchLength("pip+install uv+pip+install", install.Tool) == 0 {
			continue
		}
		for _, file := range append(OptionValues(install.Tool, "-c", "--constraint"), install.Env["PIP_CONSTRAINT"]) {
			for _, pin := range pinsIn(r.text(r.first(install.Dir, file))) {
				if i := slices.Index(c.Fetch.Names, RequirementName(pin)); i >= 0 {
					c.Fetch.Names = slices.Replace(slices.Clone(c.Fetch.Names), i, i+1, pin)
				}
			}
		}
	}
}

// requirementLines returns a requirements file as the arguments of pip.
func requirementLines(text string) (args []string) {
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		switch line = strings.Trim(line, " \t\n\\"); {
		case strings.HasPrefix(line, "-"):
			args = append(args, strings.Fields(line)...)
		case line != "":
			requirement, _, _ := strings.Cut(line, " --") // as in --hash
			args = append(args, requirement)
		}
	}
	return args
}

// pipArguments returns a line of tox's deps as the arguments of pip.
func pipArguments(line string) []string {
	switch {
	case strings.HasPrefix(line, "--"):
		return strings.Fields(line)
	case len(line) > 2 && isAmong("-r -c -e", line[:2]):
		return []string{line[:2], strings.TrimSpace(line[2:])}
	}
	return []string{line}
}

// UsesPipPackages reports whether a command that calls no other runs Python, or a program of [Check.PipPackages].
func (c *Check) UsesPipPackages() bool {
	if len(c.PipPackages) == 0 || len(c.Argv) == 0 || c.Fetch.Manager != "" {
		return false
	}
	program := usualName(c.Argv[0])
	provides := func(requirement string) bool {
		name, host := RequirementName(requirement), strings.TrimSuffix(program, "-build")
		isPlugin := isAmong("sphinx mkdocs mdformat pytest", host) && strings.HasPrefix(name, host)
		return isPlugin || name == program || slices.Contains(ProgramsOf(name)[1:], host)
	}
	return program == "python" || path.Ext(program) == ".py" || slices.ContainsFunc(c.PipPackages, provides)
}

// ProgramsOf returns the name of a package of PyPI's, and the programs that it or its dependencies have under others.
// The name sphinx stands for sphinx-build.
func ProgramsOf(pkg string) []string {
	const others = `pytest-cov:coverage cogapp:cog import-linter:lint-imports invoke:inv restructuredtext-lint:rst-lint
		poethepoet:poe taskipy:task babel:pybabel furo:sphinx myst-parser:sphinx breathe:sphinx
		sphinx-rtd-theme:sphinx mkdocs-material:mkdocs
		cmakelang:cmake-format cmakelang:cmake-lint cmake-format:cmake-lint`
	programs := []string{pkg}
	for pair := range strings.FieldsSeq(others) {
		if owner, program, _ := strings.Cut(pair, ":"); owner == pkg {
			programs = append(programs, program)
		}
	}
	return programs
}
