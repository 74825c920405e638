package declared

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/verify/internal/packagejson"
	"example.com/verify/result"
)

// A nodePackage is a package.json and its folder.
type nodePackage struct {
	packagejson.Manifest
	dir, file string
}

// nodePackage returns the package in a folder or above it, or nil.
func (r *Reader) nodePackage(dir string) *nodePackage {
	file := r.nearest(dir, "package.json")
	if file != "" && r.packages[file] == nil {
		manifest, err := packagejson.Parse(r.text(file))
		if err != nil {
			r.refuse(result.Location{Path: file, Line: err.Line}, "it is not valid JSON: %v", err)
		}
		r.packages[file] = &nodePackage{manifest, path.Dir(file), file}
	}
	return r.packages[file]
}

// installsNodeProgram reports whether a manifest or lock file in a folder or above it mentions a program.
func (r *Reader) installsNodeProgram(dir, program string) bool {
	if program == "tsc" {
		return true
	}
	for ; !isOutside(dir); dir = path.Join(dir, "..") {
		for _, name := range []string{"package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"} {
			if name = path.Join(dir, name); !r.has(name) {
				continue
			}
			text, _ := r.tree.Read(name) // A lock file may be past the limit on a file that is parsed.
			for _, after := range []string{`": "`, `":"`, `": {`, `-cli"`, "@"} {
				if bytes.Contains(text, []byte(program+after)) {
					return true
				}
			}
		}
	}
	return false
}

// A scriptCall is a package manager's command line, taken apart.
type scriptCall struct {
	script  string
	args    []string
	filters []string
	// everywhere means each member of the workspace that has the script.
	everywhere, optional bool
	// withRoot counts the root as one of them.
	withRoot bool
}

// parseScriptCall returns the script that a command asks for, and whether it says "run".
func parseScriptCall(manager string, args []string) (call scriptCall, explicit bool) {
	valued := `--prefix --cwd --dir -C --filter -F --workspace --loglevel --include --exclude --from -j --jobs
		--workspace-concurrency --reporter --resume-from`
	if manager == "npm" {
		valued += " -w"
	}
	call.optional = hasAny(args, "--if-present")
	rest := operands(args, valued)
	switch {
	case manager != "yarn" || len(rest) < 2:
	case rest[0] == "workspace":
		call.filters, rest = rest[1:2], rest[2:]
	case rest[0] == "workspaces":
		call.everywhere = true
		rest = operands(slices.DeleteFunc(slices.Clone(rest[1:]), func(arg string) bool {
			return arg == "foreach"
		}), valued)
	}
	if explicit = len(rest) > 1 && isAmong("run run-script", rest[0]); explicit {
		rest = operands(rest[1:], valued)
	}
	if len(rest) == 0 {
		return call, false
	}
	options := args[:len(args)-len(rest)]
	call.script, call.args = rest[0], rest[1:]
	if i := slices.Index(call.args, "--"); manager == "npm" && i < 0 {
		options, call.args = args, operands(call.args, valued)
	} else if manager == "npm" {
		options, call.args = args[:len(args)-len(call.args)+i], call.args[i+1:]
	} else if i >= 0 { // The others give the script all that follows its name.
		call.args = slices.Concat(call.args[:i], call.args[i+1:])
	}
	call.filters = append(call.filters, OptionValues(options, "--filter", "-F", "--workspace")...)
	if manager == "npm" {
		call.filters = append(call.filters, OptionValues(options, "-w")...)
	}
	call.everywhere = call.everywhere || call.filters != nil ||
		hasAny(options, "--workspaces -ws --ws -r --recursive") || manager == "pnpm" && hasAny(options, "--parallel")
	call.withRoot = hasAny(options, "--include-workspace-root -iwr")
	return call, explicit
}

// packageScript follows "npm run NAME" and its like.
func (r *Reader) packageScript(s scope, c *Check, manager string, args []string) bool {
	if manager == "node" {
		scripts, rest := OptionValues(args, "--run"), slices.Index(args, "--")
		if scripts == nil || !hasAny(args[:1], "--run") {
			return false
		}
		if rest < 0 {
			rest = len(args)
		}
		args = slices.Concat([]string{"run", scripts[0]}, args[rest:])
	}
	for _, dir := range OptionValues(args, "--prefix", "--cwd", "--dir", "-C") {
		s = s.in(dir)
	}
	call, explicit := parseScriptCall(manager, args)
	if manager == "bun" && !call.everywhere && hasAny(args, "--parallel --sequential") {
		return r.severalScripts(s, c, manager, append([]string{call.script}, call.args...))
	}
	if manager == "npm" && isAmong("t tst cit it", call.script) {
		call.script = "test"
	}
	isBuiltIn := matchLength(installers+" "+needNetwork+" "+printers, []string{manager, call.script}) > 0 ||
		isAmong("pack why info view dedupe", call.script) || manager == "npm" && call.script != "test" ||
		manager == "bun" && isAmong("test build", call.script)
	pkg := r.nodePackage(s.dir)
	if pkg == nil || call.script == "" || !explicit && isBuiltIn {
		if !explicit && matchLength(installers, []string{manager, call.script}) > 0 {
			c.Role, c.Dir = RoleInstall, s.dir
			hasVersion := func(arg string) bool { return strings.LastIndex(arg, "@") > 0 }
			c.unfetched = c.linksDependency() ||
				isAmong("install i add", call.script) && !hasAny(args, "-g --global") &&
					(pkg == nil || slices.ContainsFunc(args, hasVersion))
		}
		return c.Role != ""
	}
	r.callScript(s, c, pkg, manager, call)
	return true
}

func (r *Reader) callScript(s scope, c *Check, pkg *nodePackage, manager string, call scriptCall) {
	switch _, defined := pkg.Scripts[call.script]; {
	case call.everywhere:
		r.callInMembers(s, c, pkg, call)
	case defined:
		c.Calls = r.runScript(s, pkg, call.script, call.args)
	case manager == "pnpm" && len(call.script) > 2 && call.script[0] == '/' && strings.HasSuffix(call.script, "/"):
		pattern, err := regexp.Compile(call.script[1 : len(call.script)-1])
		for _, name := range slices.Sorted(maps.Keys(pkg.Scripts)) {
			if err == nil && pattern.MatchString(name) {
				c.Calls = append(c.Calls, r.runScript(s, pkg, name, call.args)...)
			}
		}
		if c.Calls == nil {
			c.Role = cmp.Or(roleOfName(call.script), RoleOther)
		}
	case call.optional:
	case isAmong("npm node vp", manager): // It fails here as it does in CI, unless it is a task in Vite's settings.
		c.Role = cmp.Or(roleOfName(call.script), RoleOther)
	default: // The others run an installed program of that name.
		if inner := r.command(s, append([]string{call.script}, call.args...)); inner != nil {
			if inner.rewritten {
				c.Argv = append([]string{manager}, inner.Argv...)
			}
			inner.Argv, inner.Dir = c.Argv, c.Dir
			*c = *inner
		}
	}
}

func (r *Reader) callInMembers(s scope, c *Check, pkg *nodePackage, call scriptCall) {
	if call.withRoot {
		c.Calls = r.runInMember(s, pkg, call)
	}
	for _, member := range r.members(pkg, call.filters) {
		c.Calls = append(c.Calls, r.runInMember(s, member, call)...)
	}
	if c.Partial = true; c.Calls == nil && !call.optional {
		if c.Role = roleOfName(call.script); c.Role == "" {
			c.Role, c.Obstacle = RoleOther, cmp.Or(c.Obstacle, unknownPurpose)
		}
	}
}

// runInMember returns the commands that a call for the members of a workspace runs in one of them.
func (r *Reader) runInMember(s scope, member *nodePackage, call scriptCall) []*Check {
	if call.script != "exec" {
		return r.runScript(s, member, call.script, call.args)
	}
	s.dir, s.depth = member.dir, s.depth+1
	return r.script(s, ShellLine(operands(call.args, "")))
}

// runScript returns the commands of a script and its hooks.
func (r *Reader) runScript(s scope, pkg *nodePackage, name string, args []string) []*Check {
	if _, defined := pkg.Scripts[name]; !defined {
		return nil
	}
	// A script that calls itself does so in a way, or on a condition, that is not understood here.
	call := pkg.file + " " + name
	if slices.Contains(s.openScripts, call) {
		c := s.leftOut("the script "+name, "it calls itself")
		c.unread = true
		return []*Check{c}
	}
	var checks []*Check
	s.dir, s.openScripts = pkg.dir, append(slices.Clip(s.openScripts), call)
	isGivenCheck := name == "start" && len(args) == 1 && isAmong("validate test lint", args[0]) // as nps is
	if isAmong("start dev serve watch", name) && !isGivenCheck {
		s.obstacle = cmp.Or(s.obstacle, "it runs until it is stopped")
	}
	if hasAny(splitName(name), "browser browsers") && r.drivesBrowser(pkg) {
		s.testObstacle = cmp.Or(s.testObstacle, NeedsBrowser)
	}
	for _, script := range []string{"pre" + name, name, "post" + name} {
		line, defined := pkg.Scripts[script]
		if !defined {
			continue
		}
		if script == name && len(args) > 0 {
			line += " " + ShellLine(args)
		}
		inner := s.task(name, pkg.file, packagejson.ScriptLine(r.text(pkg.file), script))
		checks = append(checks, r.script(inner, line)...)
	}
	return checks
}

// drivesBrowser reports whether a package depends on a library that starts one.
func (r *Reader) drivesBrowser(pkg *nodePackage) bool {
	return slices.ContainsFunc([]string{`"puppeteer`, `"playwright`, `"@playwright/`, `"webdriverio"`},
		func(name string) bool { return strings.Contains(r.text(pkg.file), name) })
}

// composerScript follows "composer NAME" and "composer run-script NAME".
func (r *Reader) composerScript(s scope, c *Check, args []string) bool {
	var manifest struct{ Scripts map[string]json.RawMessage }
	file := r.first(s.dir, "composer.json")
	_ = json.Unmarshal([]byte(r.text(file)), &manifest) // the PHP stack names what is wrong
	if args = operands(args, ""); len(args) > 1 && isAmong("run run-script", args[0]) {
		args = operands(args[1:], "")
	}
	if len(args) == 0 || manifest.Scripts[args[0]] == nil {
		return false
	}
	lines := make([]string, 1)
	if json.Unmarshal(manifest.Scripts[args[0]], &lines[0]) != nil {
		_ = json.Unmarshal(manifest.Scripts[args[0]], &lines)
	}
	s = s.task(args[0], file, packagejson.ScriptLine(r.text(file), args[0]))
	extra := slices.DeleteFunc(slices.Clone(args[1:]), func(arg string) bool { return arg == "--" })
	for _, line := range lines {
		keyword, rest := cutWord(line)
		switch {
		case strings.Contains(keyword, "::"):
			continue
		case keyword == "@putenv":
			name, value, _ := strings.Cut(rest, "=")
			s = s.withEnv(name, value)
			continue
		case keyword == "@php" || keyword == "@composer":
			line = line[1:]
		case strings.HasPrefix(keyword, "@"):
			line = "composer " + line[1:]
		}
		c.Calls = append(c.Calls, r.script(s, line+" "+ShellLine(extra))...)
	}
	return true
}
