package agentcmds

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"

	"example.com/verify/dsl"
)

// understand turns the request into an order. It fills in the record as it goes,
// so that a refusal's says as much as was known.
func (e *execution) understand() (order, error) {
	if err := checkShape(e.req); err != nil {
		return order{}, err
	}
	e.record.Reason, e.record.Dir = e.req.Reason, e.req.WorkingDirectory
	p, words, err := e.findProfile()
	if err != nil {
		return order{}, err
	}
	e.record.Profile, e.record.Risk = p.Name, p.Risk
	e.record.Argv = slices.Concat(p.Argv, textsOf(words))

	o := newOrder(p)
	g := newGuard(e.ws.Root, e.ws.Worktree.Git.Dirs(), p.Reads, func() ([]string, error) { return e.runner.Hidden(p.Command, e.tree) })
	if o.command.Dir, err = g.enter(cmp.Or(e.req.WorkingDirectory, p.Dir)); err != nil {
		return order{}, err
	}
	if p.Name == "" {
		o.command.Argv, err = freeArguments(words, g)
	} else {
		o.command.Argv, err = commandLine(p, words, g)
	}
	if err != nil {
		return order{}, err
	}
	return o, adjustLimits(&o.command, e.req)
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
	return dsl.Profile{}, nil, refuseCommand("there is no profile %s; %s", quote(e.req.Profile), profileChoices(profiles))
}

func commandLine(p dsl.Profile, words []word, g *guard) ([]string, error) {
	args, err := arguments(p, words, g)
	if refused, ok := errors.AsType[*refusal](err); ok {
		refused.message += ". " + accepted(p)
	}
	argv := slices.Concat(p.Argv, args)
	// The request's folder must not choose another ./mvnw than the one that the profile names.
	if program, home := argv[0], filepath.Join(g.root, p.Dir); path.Base(program) != program && !filepath.IsAbs(program) && home != g.dir {
		argv[0] = "./" + g.relative(filepath.Join(home, program))
	}
	return argv, err
}

// freeArguments returns the argv of a line that fits no profile. No rule says
// which words are paths, so it refuses only a word that names a secret file.
func freeArguments(words []word, g *guard) ([]string, error) {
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
