package agentcmds

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"

	"example.com/verify/dsl"
)

// resolveRequest turns the request into an invocation. It fills in the record as it goes,
// so that a refusal's says as much as was known.
func (e *execution) resolveRequest() (invocation, error) {
	if err := checkShape(e.req); err != nil {
		return invocation{}, err
	}
	e.record.Reason, e.record.Dir = e.req.Reason, e.req.WorkingDirectory
	p, words, err := e.findProfile()
	if err != nil {
		return invocation{}, err
	}
	e.record.Profile, e.record.Risk = p.Name, p.Risk
	e.record.Argv = slices.Concat(p.Argv, textsOf(words))

	inv := newInvocation(p)
	findHidden := func() ([]string, error) { return e.runner.Hidden(p.Command, e.tree) }
	g := newPathGuard(e.ws.Root, e.ws.Worktree.Git.Dirs(), p.Reads, findHidden)
	if inv.command.Dir, err = g.setWorkingDir(cmp.Or(e.req.WorkingDirectory, p.Dir)); err != nil {
		return invocation{}, err
	}
	if p.Name == "" {
		inv.command.Argv, err = unmatchedLineArgv(words, g)
	} else {
		inv.command.Argv, err = commandLine(p, words, g)
	}
	if err != nil {
		return invocation{}, err
	}
	return inv, adjustLimits(&inv.command, e.req)
}

// findProfile returns the profile that the request names or types, and its
// words for that profile. For a line that fits none, the profile has no name.
func (e *execution) findProfile() (dsl.Profile, []word, error) {
	profiles := e.config.Profiles
	if e.req.Line != "" {
		e.record.Argv = []string{e.req.Line}
		words, err := parseLine(e.req.Line)
		if p, rest := matchLine(profiles, words); p != nil {
			return *p, rest, nil
		}
		return dsl.Profile{Command: e.config.Policy.Command}, words, err
	}
	if i := slices.IndexFunc(profiles, func(p dsl.Profile) bool { return p.Name == e.req.Profile }); i >= 0 {
		return profiles[i], literalWords(e.req.ExtraArgs), nil
	}
	e.record.Profile, e.record.Argv = e.req.Profile, e.req.ExtraArgs
	choices := profileChoices(profiles)
	return dsl.Profile{}, nil, refuseCommand("there is no profile %s; %s", quote(e.req.Profile), choices)
}

func commandLine(p dsl.Profile, words []word, g *pathGuard) ([]string, error) {
	args, err := arguments(p, words, g)
	if refused, ok := errors.AsType[*refusal](err); ok {
		refused.message += ". " + describeArguments(p)
	}
	argv := slices.Concat(p.Argv, args)
	// The request's folder must not choose another ./mvnw than the one that the profile names.
	program, profileDir := argv[0], filepath.Join(g.root, p.Dir)
	isRelativePath := path.Base(program) != program && !filepath.IsAbs(program)
	if isRelativePath && profileDir != g.dir {
		argv[0] = "./" + g.relative(filepath.Join(profileDir, program))
	}
	return argv, err
}

// unmatchedLineArgv returns the argv of a line that fits no profile. No rule says
// which words are paths, so it refuses only a word that names a secret file.
func unmatchedLineArgv(words []word, g *pathGuard) ([]string, error) {
	argv := []string{words[0].text}
	for _, w := range words[1:] {
		args, err := g.expand(w)
		if err != nil {
			return nil, err
		}
		if argv = append(argv, args...); len(argv) > maxArguments {
			return nil, refuseArgument("the line has more than %d arguments; narrow it", maxArguments)
		}
	}
	if argv[0] == "" {
		return nil, refuseCommand("the line names no program; give one command, such as: git status")
	}
	for _, arg := range argv {
		if !isPlainText(arg) {
			return nil, refuseArgument("%s holds a control character, or is not UTF-8", quote(arg))
		}
		target, _ := g.resolve(arg)
		if secret, err := g.isSecret(arg, target); err != nil || secret && g.exists(arg) {
			return nil, cmp.Or(err, refuseArgument("%s is a secret or hidden file; name another", quote(arg)))
		}
	}
	return argv, nil
}
