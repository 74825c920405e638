package dsl

import (
	"errors"
	"math"
	"path"
	"regexp"
	"regexp/syntax"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"example.com/verify/internal/glob"
)

func (v value) duration() (time.Duration, bool) {
	s, ok := v.text()
	if !ok {
		return 0, false
	}
	d, err := time.ParseDuration(s)
	switch {
	case err != nil:
		return 0, v.invalid("Invalid duration",
			`%q is not a duration. Write a number and a unit, such as "90s", "10m" or "1h30m".`, s)
	case d <= 0:
		return 0, v.invalid("Invalid duration", "%q must be longer than zero.", v.attribute)
	}
	return d, true
}

func (v value) size() (int64, bool) {
	s, ok := v.text()
	if !ok {
		return 0, false
	}
	// ParseBytes drops commas, and would read "1,5GB" as 15 GB.
	n, err := humanize.ParseBytes(s)
	if err != nil || n == 0 || n > math.MaxInt64 || strings.Contains(s, ",") {
		return 0, v.invalid("Invalid size", `%q is not a size above zero. Write one such as "512MiB" or "1.5GB".`, s)
	}
	return int64(n), true
}

func (v value) glob() (string, bool) {
	s, ok := v.text()
	if !ok {
		return "", false
	}
	return v.rootedGlob(s)
}

// rootedGlob returns a glob from the root. In a module it is written from the
// folder of the use, unless it starts with /.
func (v value) rootedGlob(written string) (string, bool) {
	pattern, dir := written, v.dir()
	if v.module.folder != "" && strings.HasPrefix(pattern, "/") {
		pattern, dir = pattern[1:], "."
	}
	if err := glob.Check(pattern); err != nil {
		return "", v.invalid("Invalid glob", "%q cannot be used: %v.", written, err)
	}
	if dir != "." {
		pattern = glob.Escape(dir) + "/" + pattern
	}
	return glob.Clean(pattern), true
}

// inputGlob reads a glob that may be negated.
func (v value) inputGlob() (string, bool) {
	s, ok := v.text()
	if !ok {
		return "", false
	}
	pattern, negated := strings.CutPrefix(s, "!")
	if pattern, ok = v.rootedGlob(pattern); ok && negated {
		return "!" + pattern, true
	}
	return pattern, ok
}

// folder reads a path that stays inside the project.
func (v value) folder() (string, bool) {
	s, ok := v.text()
	if !ok {
		return "", false
	}
	name := s
	if !isRooted(s) && v.dir() != "." {
		name = "./" + v.dir() + "/" + s
	}
	dir, err := cleanFolder(name)
	if err != nil {
		return "", v.invalid("Invalid folder", "%q cannot be used: %v.", s, err)
	}
	return dir, true
}

func cleanFolder(name string) (string, error) {
	dir := path.Clean(name)
	switch {
	case isRooted(name):
		return "", errors.New("it must be relative to the project root")
	case strings.Contains(name, `\`):
		return "", errors.New("paths use / on every system")
	case glob.Within("..", dir):
		return "", errors.New("it must stay inside the project")
	}
	return dir, nil
}

// isRooted reports whether a path starts at the top of a disk or at the home folder, on any system.
func isRooted(name string) bool {
	hasDrive := len(name) > 2 && (name[1:3] == ":/" || name[1:3] == `:\`)
	return path.IsAbs(name) || glob.Within("~", name) || hasDrive
}

// hostPath reads a path that is absolute, from ~, or from the root.
func (v value) hostPath() (string, bool) {
	s, ok := v.text()
	var fault string
	switch {
	case !ok:
		return "", false
	case s == "":
		fault = "it is empty"
	case strings.HasPrefix(s, "$"):
		fault = `variables are not expanded, so write "~/" for the home folder`
	case strings.HasPrefix(s, "~") && (!glob.Within("~", s) || !glob.Within("~", path.Clean(s))):
		fault = `"~" stands only for your own home folder and what is in it`
	case strings.Contains(s, "*"):
		fault = "it is a glob, so name the file or the folder instead"
	case isRooted(s):
		return path.Clean(s), true
	default:
		return path.Join(v.dir(), s), true
	}
	return "", v.invalid("Invalid path", "%q cannot be used: %s.", s, fault)
}

func (v value) envName() (string, bool) {
	s, ok := v.text()
	if ok && (s == "" || strings.ContainsAny(s, "=*$") || strings.ContainsFunc(s, isBlank)) {
		return "", v.invalid("Invalid environment variable",
			`%q is not a name. Write one in full, such as "JAVA_HOME".`, s)
	}
	return s, ok
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

// pattern reads a regular expression that may match any part of a text.
func (v value) pattern() (*regexp.Regexp, bool) { return v.compile("", "") }

// wholePattern reads a regular expression that must match all of a text.
func (v value) wholePattern() (*regexp.Regexp, bool) { return v.compile("^(?:", ")$") }

func (v value) compile(before, after string) (*regexp.Regexp, bool) {
	s, ok := v.text()
	if !ok {
		return nil, false
	}
	// Parsed alone first, or "a)|(b" would break out of the anchors.
	_, err := syntax.Parse(s, syntax.Perl)
	var re *regexp.Regexp
	if err == nil {
		re, err = regexp.Compile(before + s + after)
	}
	if err != nil {
		return nil, v.invalid("Invalid pattern", "This is not a regular expression in RE2 syntax: %s.",
			strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return re, true
}
