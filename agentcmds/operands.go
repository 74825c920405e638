package agentcmds

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/verify/dsl"
)

// arguments returns what to add to a profile's command for a request's words, or
// refuses them.
func arguments(p dsl.Profile, words []word, g *pathGuard) ([]string, error) {
	for _, w := range words {
		if !isPlainText(w.text) {
			return nil, refuseArgument("%s holds a control character, or is not UTF-8", quote(w.text))
		}
	}
	options, before, after, err := readOptions(p.Options, words)
	if err != nil {
		return nil, err
	}
	r := &operandReader{guard: g, options: options}
	for _, rule := range p.Operands {
		if rule.Option == "" || !slices.Contains(options.given, rule.Option) {
			r.slots = append(r.slots, slot{Operand: rule})
		}
	}
	if err := r.readAll(before); err != nil {
		return nil, err
	}
	r.next = max(r.next, r.pathspecSlot())
	if err := r.readAll(after); err != nil {
		return nil, err
	}
	exclusions, operands, err := r.finish()
	if p.OperandsFirst {
		return slices.Concat(operands, options.argv, exclusions), err
	}
	// Exclusions follow the options, since the last rule on a file wins.
	return slices.Concat(options.argv, exclusions, operands), err
}

// A slot is an operand rule, and the arguments that it has taken.
type slot struct {
	dsl.Operand
	filled bool
	argv   []string
}

// An operandReader gives each operand to the first rule left that takes it.
type operandReader struct {
	guard   *pathGuard
	options *optionReader
	slots   []slot
	next    int
	count   int
}

func (r *operandReader) readAll(words []word) error {
	for _, w := range words {
		if r.next < len(r.slots) && r.slots[r.next].Option != "" {
			w.glob = "" // a search pattern is no glob, though the model forgot its quotes
		}
		args, err := r.guard.expand(w)
		if err != nil {
			return err
		}
		if r.count += len(args); r.count > maxArguments {
			return refuseArgument("there are more than %d operands; name a folder, or narrow the glob", maxArguments)
		}
		for _, arg := range args {
			if err := r.read(arg); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *operandReader) pathspecSlot() int {
	return slices.IndexFunc(r.slots, func(s slot) bool { return s.Pathspec })
}

func (r *operandReader) read(arg string) error {
	// Without a --, git too takes a name for a path if there is such a file.
	if paths := r.pathspecSlot(); paths > r.next && (r.guard.exists(arg) || strings.Contains(arg, "*")) {
		r.next = paths
	}
	var first error
	for i := r.next; i < len(r.slots); i++ {
		s := &r.slots[i]
		err := r.fill(s, arg)
		if err == nil {
			if s.filled, r.next = true, i; !s.Repeated {
				r.next++
			}
			return nil
		}
		if first == nil {
			first = err
		}
		if s.Required && !s.filled || s.Revision {
			break
		}
	}
	if first == nil {
		return refuseArgument("%s is one operand too many", quote(arg))
	}
	return first
}

func (r *operandReader) fill(s *slot, arg string) error {
	var err error
	switch {
	case s.Option != "":
		i := slices.IndexFunc(r.options.rules, func(o dsl.Option) bool { return o.Name == s.Option })
		return r.options.take(&r.options.rules[i], arg)
	case looksLikeOption(arg) && s.Path:
		err = refuseArgument("%s could be read as an option or an argument file; write ./ before such a path",
			quote(arg))
	case looksLikeOption(arg):
		err = refuseArgument("an operand cannot start with - or @, as %s does", quote(arg))
	case s.Path:
		arg, err = r.guard.checkPath(arg, s.Pathspec)
	case s.Revision:
		arg, err = r.revision(arg)
	case !s.Pattern.MatchString(arg):
		err = refuseArgument("%s does not fit %s, which must match %s",
			quote(arg), strings.ToUpper(s.Name), patternText(s.Pattern))
	}
	if err == nil {
		s.argv = append(s.argv, arg)
	}
	return err
}

// revisionPattern matches no path that leaves a folder: no part of a name starts with a dot.
var revisionPattern = sync.OnceValue(func() *regexp.Regexp {
	const one = `[\pL\pN_]+(?:[./+@#-]-*[\pL\pN_]+)*(?:[~^]\d*|\^[!@]|\^\{\w*\}|@\{[\w. -]+\})*`
	return regexp.MustCompile(`^(?:\^?` + one + `|` + one + `\.\.\.?(?:` + one + `)?)$`)
})

// revision checks the path of REVISION:PATH too, and has git take it from the
// working folder and not from the top of the repository.
func (r *operandReader) revision(arg string) (string, error) {
	name, file, hasFile := strings.Cut(arg, ":")
	if !revisionPattern().MatchString(name) {
		return "", refuseArgument("%s is neither a file of the project nor a revision, such as HEAD~1, "+
			"main..HEAD or HEAD:README.md", quote(arg))
	}
	if !hasFile {
		return arg, nil
	}
	file, err := r.guard.checkPath("./"+file, true)
	return name + ":./" + strings.TrimPrefix(file, "./"), err
}

// finish returns the operands, and the options that keep the program out of the
// hidden files below them.
func (r *operandReader) finish() (exclusions, operands []string, err error) {
	for _, s := range r.slots {
		if s.Required && !s.filled {
			return nil, nil, refuseArgument("%s is missing", strings.ToUpper(s.Name))
		}
		if !s.filled {
			s.argv = s.Default
		}
		if s.Searched {
			more, err := r.guard.exclusions(s.argv, s.Exclude)
			if err != nil {
				return nil, nil, err
			}
			exclusions = append(exclusions, more...)
		}
		if s.Pathspec {
			operands = append(operands, "--")
		}
		operands = append(operands, s.argv...)
	}
	return exclusions, operands, nil
}
