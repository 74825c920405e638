package cfamily

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const (
	kindCCompile result.Kind = "C_COMPILE_ERROR"
	kindCLint    result.Kind = "C_LINT_ERROR"
	kindCBuild   result.Kind = "C_BUILD_ERROR"
)

var (
	gccHead = kit.LazyRegexp(`^((?:[A-Za-z]:)?[^\s:][^:]*):(\d+)(?::(\d+))?: +(?:(fatal error|[eE]rror|` +
		`[wW]arning|note|sorry, unimplemented|internal compiler error): (.*)|(?:recursively )?` +
		`(?:required|in .*expansion of) .*)$`)
	gccInclude = kit.LazyRegexp(`^(?:In file included| +) from (.*?:\d+(?::\d+)?)[,:]$`)
	gccRule    = kit.LazyRegexp(`^(.*) \[(-[Wf][^\] ]*|[a-z]+-[\w.,-]+)\]$`)
	gccDriver  = kit.LazyRegexp(`^(?:\S*[/-])?(?:gcc|g\+\+|cc|c\+\+|cc1|cc1plus|clang|clang\+\+|` +
		`<command-line>)(?:-[\d.]+)?(?:\.exe)?: (?:fatal )?error: (.*)$`)
	gccQuote   = kit.LazyRegexp(`^ *(?:\d+|\+\+\+)? \|`)
	makeFolder = kit.LazyRegexp("^(?:g?make(?:\\[\\d+\\])?|ninja): (Entering|Leaving) directory [`'‘](.*)['’]$")
	makeFault  = kit.LazyRegexp(`^(?:g?make(?:\[\d+\])?|(\S+):(\d+)): \*\*\* (.*?)\.(?:  Stop\.)?$`)

	makeNoCommand = kit.LazyRegexp(`^(?:g?make(?:\[\d+\])?|\S*sh: (?:line )?\d+): (\S+: ` +
		`(?:No such file or directory|(?:[cC]ommand )?not found))$`)
	makeRecipe = kit.LazyRegexp(`^g?make(?:\[\d+\])?: \*\*\* \[(?:(.+?):(\d+): )?.*\] Error 127$`)
)

// Compiler reads GCC and Clang, and the make or Ninja that runs them.
type Compiler struct {
	out *kit.Collector
	// folders are those that make has entered, the innermost last.
	folders []string
	// includes and instances lead to the next diagnostic, the innermost first.
	includes, instances []kit.Place
	pending             *kit.Finding
	detail              kit.Excerpt
	// unquoted is a line that is Clang's quote of the source if a caret follows.
	unquoted string
	// noCommand says that a program was not found, which is a fault only if a recipe fails of it.
	noCommand string
}

// newCTools reads all that a C or C++ build prints. A test's output is ctest's before it is a compiler's.
func newCTools(out *kit.Collector) kit.LogParser {
	return kit.NewChain(
		&meson{tests: newCTest(out)}, newCTest(out),
		&cmake{out: out}, &linker{out: out}, &Compiler{out: out}, assertion{out}, &sanitizer{out: out},
	)
}

// NewCompiler reads a compiler that ran in the given folder, for a tool that relays one.
func NewCompiler(out *kit.Collector, folder string) *Compiler {
	return &Compiler{out: out, folders: []string{folder}}
}

// InError reports whether the diagnostic that is being read is an error.
func (g *Compiler) InError() bool {
	return g.pending != nil && g.pending.Severity == result.SeverityError
}

// Line implements [kit.LogParser].
func (g *Compiler) Line(text string) bool {
	if g.pending != nil && g.quote(text) {
		return true
	}
	if !strings.Contains(text, ":") {
		return false
	}
	if strings.HasPrefix(text, `[{"kind": "`) ||
		strings.HasPrefix(text, `[{"`) && kit.JSONHasKey(text, "[].locations[].caret") {
		g.report(text)
		return true
	}
	if kit.HasAnyPrefix(text, "In file included from ", "                 from ") {
		if m := gccInclude().FindStringSubmatch(text); m != nil {
			at, _ := kit.Position(m[1])
			g.includes = g.withPlaces(g.includes, at)
			return true
		}
	}
	return g.diagnostic(text) || g.buildTool(text)
}

// quote takes the source lines and carets below a diagnostic.
func (g *Compiler) quote(text string) bool {
	above := g.unquoted
	g.unquoted = ""
	switch {
	case strings.Contains(text, " |") && gccQuote().MatchString(text):
	case above != "" && strings.Contains(text, "^") && strings.Trim(text, " \t^~") == "":
		g.detail.Add(above)
	default:
		g.unquoted = text
		return false
	}
	g.detail.Add(text)
	return true
}

func (g *Compiler) diagnostic(text string) bool {
	head, _, _ := strings.Cut(text, ": ")
	if at, ok := kit.Position(head); !ok || !IsSource(at.Path) && !strings.Contains(text, " [-W") {
		return false
	}
	m := gccHead().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	at := result.Location{Path: m[1], Line: kit.Number(m[2]), Column: kit.Number(m[3])}
	switch {
	case m[4] == "":
		g.instances = g.withPlaces(g.instances, at)
	case m[4] != "note":
		g.start(at, m[4], m[5])
	case g.pending != nil:
		g.detail.Add(text)
		g.includes, g.instances = nil, nil
		if kit.HasAnyPrefix(m[5], "in instantiation of ", "in expansion of macro") && g.foreign(g.pending.Location) {
			g.instead(g.withPlaces(nil, at))
		}
	}
	return true
}

// report reads a line of -fdiagnostics-format=json.
func (g *Compiler) report(text string) {
	var diagnostics []struct {
		Kind, Message, Option string
		Locations             []struct {
			Caret struct {
				File         string
				Line, Column int32
			}
		}
	}
	if err := json.Unmarshal([]byte(text), &diagnostics); err != nil {
		g.out.Add(kit.UnusableLine("gcc", err))
	}
	for _, d := range diagnostics {
		if d.Kind == "note" {
			continue
		}
		var at result.Location
		if len(d.Locations) > 0 {
			caret := d.Locations[0].Caret
			at = result.Location{Path: caret.File, Line: int(max(caret.Line, 0)), Column: int(max(caret.Column, 0))}
		}
		g.start(at, d.Kind, d.Message)
		g.pending.Rule = d.Option
	}
}

// IsSource reports whether a compiler of the C family reads such a file.
func IsSource(file string) bool {
	switch strings.ToLower(path.Ext(file)) {
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".h++", ".tcc", ".tpp", ".ipp", ".inl",
		".inc", ".def", ".cppm", ".ixx", ".m", ".mm", ".cu", ".cuh", ".s", ".ino", ".y", ".l":
		return true
	}
	return strings.Contains(file, "/include/") // the standard library's headers have no extension
}

func (g *Compiler) start(at result.Location, severity, message string) {
	g.End()
	f := kit.Finding{Places: g.withPlaces(nil, at), Problem: result.Problem{
		Kind: kindCCompile, Category: result.CategoryCompile, Severity: kit.SeverityOf(severity, result.SeverityError),
		Location: at, Message: message,
	}}
	if m := gccRule().FindStringSubmatch(message); m != nil {
		if f.Message, f.Rule = m[1], m[2]; f.Rule[0] != '-' && !strings.HasPrefix(f.Rule, "clang-diagnostic-") {
			f.Kind, f.Category = kindCLint, result.CategoryLint // clang-tidy
		}
	}
	g.pending = &f
	if g.foreign(at) {
		f.Places = slices.Concat(g.instances, g.includes)
		g.detail.Add("reported in " + at.Path)
	}
	g.includes, g.instances = nil, nil
}

// instead moves the pending diagnostic, which is in a library's header, to a caller in the project.
func (g *Compiler) instead(callers []kit.Place) {
	if at := g.out.Project.Locate(kit.Finding{Places: callers}); at.Path != "" {
		g.pending.Location, g.pending.Places = at, callers
	}
}

// foreign reports whether a place is in a header that the project's developer cannot mend.
func (g *Compiler) foreign(at result.Location) bool {
	file, found := g.out.Project.Find(kit.Place{Location: at}, "")
	return kit.IsDependency(file) || !found && kit.IsAbsolute(file)
}

// withPlaces adds the files that a printed path may mean, since the compiler may have run in another folder.
func (g *Compiler) withPlaces(places []kit.Place, at result.Location) []kit.Place {
	if len(places) >= kit.MaxFrames {
		return places
	}
	printed := kit.Slashed(at.Path)
	paths := []string{printed}
	if n := len(g.folders); n > 0 && !kit.IsAbsolute(printed) {
		paths = []string{path.Join(g.folders[n-1], printed), printed}
	}
	if strings.HasPrefix(printed, "../") {
		paths = append(paths, fromSources(printed))
	}
	for _, at.Path = range paths {
		places = append(places, kit.Place{Location: at})
	}
	return places
}

// fromSources takes the steps up off a path that was printed from a build folder.
func fromSources(printed string) string {
	for strings.HasPrefix(printed, "../") {
		printed = printed[len("../"):]
	}
	return printed
}

// buildTool reads the lines of make, Ninja and the compiler's driver.
func (g *Compiler) buildTool(text string) bool {
	fault := func(at result.Location, message string) {
		g.End()
		if at.Path != "" && g.isGenerated(at) {
			at, message = result.Location{}, fmt.Sprintf("%s:%d: %s", at.Path, at.Line, message)
		}
		g.out.Add(kit.Finding{Places: g.withPlaces(nil, at), Problem: result.Problem{
			Kind: kindCBuild, Category: result.CategoryBuild, Location: at, Message: message,
		}})
	}
	switch {
	case kit.HasAnyPrefix(text, "make", "gmake", "ninja") && makeFolder().MatchString(text):
		if m := makeFolder().FindStringSubmatch(text); m[1] == "Entering" && len(g.folders) < kit.MaxFrames {
			g.folders = append(g.folders, kit.Slashed(m[2]))
		} else if i := slices.Index(g.folders, kit.Slashed(m[2])); i >= 0 {
			g.folders = slices.Delete(g.folders, i, i+1)
		}
	case strings.Contains(text, ": *** ") &&
		(strings.HasSuffix(text, "  Stop.") || strings.Contains(text, "No rule to make")) &&
		makeFault().MatchString(text):
		m := makeFault().FindStringSubmatch(text)
		fault(result.Location{Path: m[1], Line: kit.Number(m[2])}, m[3])
	case kit.HasAnySuffix(text, "not found", ": No such file or directory") && makeNoCommand().MatchString(text):
		g.noCommand = makeNoCommand().FindStringSubmatch(text)[1]
	case g.noCommand != "" && strings.HasSuffix(text, "] Error 127") && makeRecipe().MatchString(text):
		m := makeRecipe().FindStringSubmatch(text)
		fault(result.Location{Path: m[1], Line: kit.Number(m[2])}, g.noCommand)
		g.noCommand = ""
	case strings.HasPrefix(text, "ninja: error: "):
		fault(result.Location{}, strings.TrimPrefix(text, "ninja: error: "))
	case strings.Contains(text, " error: ") && gccDriver().MatchString(text):
		if message := gccDriver().FindStringSubmatch(text)[1]; !kit.HasAnyPrefix(message, "linker command failed",
			"no input files") {
			fault(result.Location{}, message)
		}
	default:
		return false
	}
	return true
}

// isGenerated reports whether the project has a template in the place of a Makefile, as with Autotools.
// A Makefile of another folder would otherwise be taken for it.
func (g *Compiler) isGenerated(at result.Location) bool {
	project := g.out.Project
	name := path.Join(project.Dir, at.Path)
	return !project.Has(name) && (project.Has(name+".am") || project.Has(name+".in"))
}

// End implements [kit.LogParser].
func (g *Compiler) End() {
	if g.pending != nil {
		g.pending.Detail = g.detail.String()
		g.out.Add(*g.pending)
		g.pending, g.detail = nil, kit.Excerpt{}
	}
}
