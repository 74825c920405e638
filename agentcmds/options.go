package agentcmds

import (
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/verify/dsl"
)

// An optionReader takes the options out of a request's words. It writes each
// anew in its declared form, so the program never sees a spelling that it might
// read otherwise than we did.
type optionReader struct {
	rules []dsl.Option
	words []word
	// argv holds the options as the program gets them, and given their names.
	argv, given []string
}

// readOptions also returns the operands that came before a -- and after it.
func readOptions(rules []dsl.Option, words []word) (r *optionReader, before, after []word, err error) {
	r = &optionReader{rules: rules, words: words}
	for len(r.words) > 0 {
		w := r.words[0]
		r.words = r.words[1:]
		if w.text == "--" {
			return r, before, r.words, nil
		}
		found, err := r.read(w.text)
		switch {
		case err != nil:
			return nil, nil, nil, err
		case found:
		case strings.HasPrefix(w.text, "-"):
			return nil, nil, nil, refuseArgument("%s is not an allowed option", quote(w.text))
		default:
			before = append(before, w)
		}
	}
	return r, before, nil, nil
}

func (r *optionReader) read(arg string) (found bool, err error) {
	if o := r.named(arg); o != nil {
		return true, r.takeNext(o, arg)
	}
	if o, value := r.joined(arg); o != nil {
		return true, r.take(o, value)
	}
	letters, dashed := strings.CutPrefix(arg, "-")
	if !dashed || letters == "" || letters[0] == '-' {
		return false, nil
	}
	if o := r.named("-n"); o != nil && o.Value != nil && strings.Trim(letters, "0123456789") == "" {
		return true, r.take(o, letters)
	}
	return r.readBundle(letters)
}

// readBundle reads -la as -l -a. The rest of a bundle is the value of a letter that takes one.
func (r *optionReader) readBundle(letters string) (found bool, err error) {
	for letters != "" {
		_, size := utf8.DecodeRuneInString(letters)
		name := "-" + letters[:size]
		letters = letters[size:]
		o := r.named(name)
		switch {
		case o == nil:
			return false, nil
		case o.Value != nil && letters != "":
			return true, r.take(o, letters)
		}
		if err := r.takeNext(o, name); err != nil {
			return true, err
		}
	}
	return true, nil
}

// named returns the option that a whole argument names.
func (r *optionReader) named(arg string) *dsl.Option {
	for i, o := range r.rules {
		if o.Name == arg && !isJoined(o) || slices.Contains(o.Aliases, arg) {
			return &r.rules[i]
		}
	}
	return nil
}

// joined returns the option that an argument names before an =, and the value after it.
func (r *optionReader) joined(arg string) (*dsl.Option, string) {
	name, value, hasValue := strings.Cut(arg, "=")
	for i, o := range r.rules {
		if rest, ok := strings.CutPrefix(arg, o.Name); ok && isJoined(o) {
			return &r.rules[i], rest
		}
		// A single letter keeps the = in its value, as getopt has it.
		if hasValue && o.Value != nil && len(name) > len("-n") && slices.Contains(o.Aliases, name) {
			return &r.rules[i], value
		}
	}
	return nil, ""
}

func isJoined(o dsl.Option) bool { return strings.HasSuffix(o.Name, "=") }

func (r *optionReader) takeNext(o *dsl.Option, typed string) error {
	if o.Value == nil {
		r.argv, r.given = append(r.argv, o.Name), append(r.given, o.Name)
		return nil
	}
	if len(r.words) == 0 {
		return refuseArgument("%s needs a value that matches %s", typed, patternText(o.Value))
	}
	value := r.words[0].text
	r.words = r.words[1:]
	return r.take(o, value)
}

func (r *optionReader) take(o *dsl.Option, value string) error {
	name := strings.TrimSuffix(o.Name, "=")
	switch {
	case !o.Value.MatchString(value):
		return refuseArgument("%s is not a value for %s, which must match %s", quote(value), name, patternText(o.Value))
	case isJoined(*o):
		r.argv = append(r.argv, o.Name+value)
	case looksLikeOption(value) && !isNegativeNumber(value):
		return refuseArgument("the value of %s cannot start with - or @, as %s does", name, quote(value))
	default:
		r.argv = append(r.argv, o.Name, value)
	}
	r.given = append(r.given, o.Name)
	return nil
}

// looksLikeOption reports whether a program might read an argument as an option, or as a file of them.
func looksLikeOption(arg string) bool {
	return strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "@")
}

// isNegativeNumber allows for a unit, as in find's -size -10k.
func isNegativeNumber(arg string) bool {
	unit := strings.TrimLeft(arg[1:], "0123456789")
	return arg[0] == '-' && len(unit) <= 1 && len(unit) < len(arg)-1
}
