package rust

import (
	"cmp"
	"strings"

	"example.com/verify/parsers/internal/cfamily"
	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const (
	kindRustCompile result.Kind = "RUST_COMPILE_ERROR"
	kindClippy      result.Kind = "CLIPPY_ERROR"
	kindCargoBuild  result.Kind = "CARGO_BUILD_ERROR"
)

var (
	rustHead   = kit.LazyRegexp(`^(error|warning)(?:\[(E\d+)\])?: (.*)$`)
	rustShort  = kit.LazyRegexp(`^(\S.*?\.(?:rs|toml)):(\d+):(\d+): (error|warning)(?:\[(E\d+)\])?: (.*)$`)
	rustLabel  = kit.LazyRegexp(`(?m)^ *\| [ |_-]*\^+[ -]* ([^ ^|-].*)$`)
	clippyRule = kit.LazyRegexp(`rust-clippy/\S*#(\w+)|(?:= note: .*)clippy::([\w-]+)`)
	// The short format does not say who spoke, so rustc is known by its words.
	rustcWords = kit.LazyRegexp("^(?:unused (?:import|variable|`|macro|label|doc|attr|return|must)|expected |" +
		"unexpected |cannot |mismatched |unknown |unterminated |unreachable |unnecessary " +
		"(?:paren|brace|trailing|`unsafe)|use of deprecated|variable does not need|value (?:assigned|passed) to|" +
		"missing documentation for|this (?:file contains|operation will|arithmetic)|literal out of range|" +
		"function cannot return)|never (?:used|read|constructed)|should have an? \\w+ (?:camel )?case name|" +
		"in format string")

	cargoStatus = kit.LazyRegexp(`^ +(?:Compiling|Checking|Documenting|Downloaded) \S+ v\d|^ +(?:Updating|Locking) `)
	cargoFault  = kit.LazyRegexp("^(?:failed to (?:parse|load|read|get|select|run custom|download|resolve|write)|" +
		"no matching package|could not find `Cargo|linking with `|linker `|rustc \\S+ is not supported|" +
		"(?:cannot (?:update|create) )?the lock file|cyclic package|no (?:such (?:sub)?command: `|\\w+ target named|" +
		"library targets|targets specified)|package (?:ID|`)|current package believes|none of the selected packages|" +
		"can't find (?:lib|bin)|couldn't read |manifest path `)")
	cargoSummary = kit.LazyRegexp(`^(?:could not (?:compile|document) |aborting due to|(?:doc)?test (?:run )?failed|` +
		`bench failed|\d+ targets? failed|build failed|build script logged errors|command .* exited with code)`)
	// cargoRelayed matches what a build script said through "cargo::error".
	cargoRelayed = kit.LazyRegexp(`^[\w-]+@\d+\.\d+\.\d\S*: `)
	rustManifest = kit.LazyRegexp("(?:manifest(?: at| for workspace member)?|failed to read) `([^`]*Cargo\\.toml)`")
	tomlPosition = kit.LazyRegexp(`TOML parse error at line (\d+), column (\d+)`)
)

// cargo reads the diagnostics of Cargo, rustc and Clippy, and leaves the rest to libtest, nextest and rustfmt.
type cargo struct {
	out     *kit.Collector
	libtest *libtest
	nextest *nextest
	rustfmt rustfmt
	// building means that Cargo is at work, so that a bare "error:" is its own.
	building, checking bool
	pending            *rustDiagnostic
}

// A rustDiagnostic is an "error:" or "warning:" and the lines below it.
type rustDiagnostic struct {
	severity, code, message string
	at                      result.Location
	places                  []kit.Place
	body                    kit.Excerpt
	// sure means that it is Cargo's: other tools print such a first line too.
	sure, afterBlank bool
}

func newCargo(out *kit.Collector) kit.LogParser {
	reporter := newRustReporter(out)
	return &cargo{out: out, libtest: &libtest{reporter: reporter}, nextest: &nextest{reporter: reporter},
		rustfmt: rustfmt{out: out}}
}

func (c *cargo) Line(text string) bool {
	if c.pending != nil {
		if c.pending.takes(text) {
			return c.pending.sure
		}
		c.settle()
	}
	if c.nextest.Line(text) || c.libtest.Line(text) || c.rustfmt.Line(text) {
		c.building = false
		return true
	}
	switch {
	case kit.HasAnyPrefix(text, "error", "warning"):
		return c.head(text)
	case strings.HasPrefix(text, `{"reason":"`), kit.IsJSONObjectWith(text, cargoMessageMark),
		kit.IsJSONObjectWith(text, rustcMessageMark):
		c.event(text)
		return true
	case strings.HasPrefix(text, "    Finished "):
		c.building = false
	case kit.HasAnyPrefix(text, "   Compiling ", "    Checking ", " Documenting ", "    Updating ", "     Locking ") &&
		cargoStatus().MatchString(text):
		c.building, c.checking = true, c.checking || strings.HasPrefix(text, "    Checking ")
		return true
	case strings.Contains(text, ".rs:") || strings.Contains(text, "Cargo.toml:"):
		return c.short(text)
	}
	return false
}

func (c *cargo) head(text string) bool {
	m := rustHead().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	if cargoSummary().MatchString(m[3]) {
		c.building = false
		return true
	}
	sure := m[2] != "" || c.building || cargoFault().MatchString(m[3]) || cargoRelayed().MatchString(m[3])
	c.pending = &rustDiagnostic{severity: m[1], code: m[2], message: m[3], sure: sure}
	return c.pending.sure
}

// takes adds a line to the diagnostic, if it belongs there.
func (d *rustDiagnostic) takes(text string) bool {
	trimmed := strings.TrimSpace(text)
	switch {
	case text == "":
	case kit.HasAnyPrefix(trimmed, "--> ", "::: ") && kit.Indented(text):
		at, ok := kit.Position(trimmed[len("--> "):])
		if !d.sure && !kit.HasAnySuffix(at.Path, ".rs", "Cargo.toml") {
			return false
		}
		if d.sure = true; ok && len(d.places) < kit.MaxFrames {
			d.at, d.places = cmp.Or(d.at, at), append(d.places, kit.Place{Location: at})
		}
	case !d.sure, cargoStatusLine(text):
		return false
	case d.at.Path == "" && (kit.Indented(text) || text == "Caused by:" ||
		kit.HasAnyPrefix(text, "location searched", "required by", "candidate versions", "versions that meet")):
	case d.afterBlank:
		return false
	case !kit.Indented(text) && !kit.IsDigit(text[0]) && !kit.HasAnyPrefix(text, "note", "help", "..."):
		return false
	}
	d.afterBlank = text == ""
	d.body.Add(text)
	return true
}

// cargoStatusLine reports whether text opens with one of Cargo's verbs, which end at column 12.
func cargoStatusLine(text string) bool {
	return kit.HasAnyPrefix(text, "   Compiling ", "    Checking ", "    Finished ", "     Running ", "   Doc-tests ",
		"    Starting ")
}

func (c *cargo) settle() {
	d := c.pending
	c.pending = nil
	switch {
	case !d.sure:
	case d.at.Path != "" || d.code != "":
		body := d.body.String()
		if m := rustLabel().FindStringSubmatch(body); m != nil {
			d.message = labelled(d.message, m[1])
		}
		if m := clippyRule().FindStringSubmatch(body); m != nil {
			d.code = "clippy::" + strings.ReplaceAll(m[1]+m[2], "-", "_")
		}
		c.out.Add(d.finding(body))
	case d.severity == "error":
		c.out.Add(cargoFailure(d.message, d.body.String()))
	}
}

// labelled adds the words beside the carets, which often hold the types, to a message.
func labelled(message, label string) string {
	if label == "" || strings.HasPrefix(label, "help: ") || strings.Contains(message, label) {
		return message
	}
	return message + ": " + label
}

func (d *rustDiagnostic) finding(detail string) kit.Finding {
	f := kit.Finding{Places: d.places, Problem: result.Problem{
		Kind: kindRustCompile, Category: result.CategoryCompile,
		Severity: kit.SeverityOf(d.severity, result.SeverityError),
		Location: d.at, Rule: d.code, Message: d.message, Detail: detail,
	}}
	if strings.HasPrefix(d.code, "clippy::") {
		f.Kind, f.Category = kindClippy, result.CategoryLint
	} else if strings.HasSuffix(d.at.Path, ".toml") {
		f.Kind, f.Category = kindCargoBuild, result.CategoryBuild
	}
	return f
}

// cargoFailure describes a fault that is in no source line: of a manifest, a
// dependency, a build script or the linker.
func cargoFailure(message, body string) kit.Finding {
	f := kit.Finding{Problem: result.Problem{
		Kind: kindCargoBuild, Category: result.CategoryBuild, Message: message, Detail: body,
	}}
	for _, m := range rustManifest().FindAllStringSubmatch(message+body, kit.MaxFrames) {
		f.Places = append([]kit.Place{{Location: result.Location{Path: m[1]}}}, f.Places...)
	}
	if m := tomlPosition().FindStringSubmatch(body); m != nil && len(f.Places) > 0 {
		f.Places[0].Line, f.Places[0].Column = kit.Number(m[1]), kit.Number(m[2])
	}
	causes := strings.Split(body, "Caused by:\n")[1:]
	switch panics := rustPanics(body); {
	case panics != "":
		f.Message, f.Places = message+": "+kit.Squeeze(panics), kit.FramesIn(body)
	case len(causes) > 0:
		for _, cause := range causes {
			f.Message += ": " + kit.Squeeze(cause)
		}
	case strings.HasPrefix(message, "linking with "):
		if m := cfamily.LinkerComplaint().FindString(body); m != "" {
			f.Message += ": " + m
		}
		f.Places = cfamily.LinkerPlaces(body)
	}
	if !kit.HasAnyPrefix(message, "link", "no such ") && cargoFault().MatchString(message) {
		f.Places = append(f.Places, kit.Place{Location: result.Location{Path: "Cargo.toml"}})
	}
	return f
}

func (c *cargo) short(text string) bool {
	m := rustShort().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	d := rustDiagnostic{severity: m[4], code: m[5],
		at: result.Location{Path: m[1], Line: kit.Number(m[2]), Column: kit.Number(m[3])}}
	d.message, _, _ = strings.Cut(m[6], ": help: ")
	f := d.finding(m[6])
	mayBeLint := d.code == "" && (c.checking || !c.building)
	if f.Kind == kindRustCompile && mayBeLint && !rustcWords().MatchString(d.message) {
		f.Kind, f.Category = kindClippy, result.CategoryLint
	}
	c.out.Add(f)
	return true
}

func (c *cargo) End() {
	if c.pending != nil {
		c.settle()
	}
	c.nextest.End()
	c.libtest.End()
	c.rustfmt.End()
}
