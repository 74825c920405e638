package dsl

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"example.com/verify/internal/glob"
)

// listWidth is the length past which a list has a line for each element.
const listWidth = 100

// Expand returns HCL that gives the stages of built-in modules with no use block,
// along with their parsers and their rules of integrity. It writes no limits and
// no secrets, which those modules do not have.
func Expand(config *Config) []byte {
	var w writer
	for _, s := range config.Stages {
		w.stage(s)
	}
	for _, p := range config.Parsers {
		w.parser(p)
	}
	if in := config.Integrity; len(in.Protect)+len(in.Dependencies) > 0 {
		w.WriteString("\n# With a base revision, these rules apply to the change.\nintegrity {\n")
		w.globs("protect", in.Protect)
		w.globs("dependencies", in.Dependencies)
		w.WriteString("}\n")
	}
	return hclwrite.Format([]byte(w.String()))
}

// Quote returns text as an HCL string.
func Quote(text string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}

// A writer lays out HCL. Its methods leave out an attribute that has its default.
type writer struct{ strings.Builder }

func (w *writer) stage(s Stage) {
	fmt.Fprintf(w, "\nstage %s {\n", Quote(s.Name))
	needs := make([]string, len(s.Needs))
	for i, need := range s.Needs {
		needs[i] = spell("stage", need)
	}
	w.attribute("needs", listOfTerms(needs), len(needs) > 0)
	w.command(s.Command)
	w.attribute("inputs", listOfTerms(globTerms(s.Inputs)), s.Inputs != nil)
	w.attribute("fail_on", Quote(string(s.FailOn)), s.FailOn != "")
	w.attribute("min_tests", strconv.Itoa(s.MinTests), s.MinTests > 0)
	w.attribute("retries", strconv.Itoa(s.Retries), s.Retries > 0)
	if s.MaxSkipped != nil {
		w.attribute("max_skipped", strconv.Itoa(*s.MaxSkipped), true)
	}
	w.globs("pinned", s.Pinned)
	w.attribute("advisory", "true", s.Advisory)
	w.attribute("pass_files", "true", s.PassFiles)
	w.attribute("fixes", "true", s.Fixes)
	w.attribute("tracks_deletions", "true", s.TracksDeletions)
	w.attribute("caches_only", "true", s.CachesOnly)
	w.attribute("discard_new_files", "true", s.DiscardNewFiles)
	w.attribute("cache", strconv.FormatBool(s.Cache), s.Cache != s.isOffline())
	w.WriteString("}\n")
}

func (w *writer) command(c Command) {
	w.attribute("dir", Quote(notFromHome(c.Dir)), c.Dir != ".")
	w.list("command", c.Argv)
	env := map[string]string{}
	for name, text := range c.Env {
		env[name] = term(text)
	}
	w.object("env", env)
	w.list("pass_env", c.PassEnv)
	w.attribute("timeout", Quote(c.Timeout.String()), c.Timeout != stageTimeout)
	w.globs("writes", slices.DeleteFunc(slices.Clone(c.Writes), func(g string) bool {
		return slices.Contains(c.Outputs, g)
	}))
	w.globs("outputs", c.Outputs)
	w.globs("hide", c.Hide)
	w.list("reads", c.Reads)
	w.list("caches", c.Caches)
	w.list("sockets", c.Sockets)
	w.list("network", c.Network.Hosts)
	w.attribute("network", "true", c.Network.Open)
	w.attribute("loopback", "true", c.Loopback)
	w.attribute("staging", "false", !c.Staging)
	w.attribute("parser", Quote(c.Parser), c.Parser != "auto")
	globs, reports := map[string][]string{}, map[string]string{}
	for _, r := range c.Reports {
		globs[r.Parser] = append(globs[r.Parser], r.Glob)
		reports[r.Parser] = listOfTerms(globTerms(globs[r.Parser]))
	}
	w.object("reports", reports)
}

func (w *writer) parser(p Parser) {
	fmt.Fprintf(w, "\nparser %s {\n", Quote(p.Name))
	patterns := make([]string, len(p.Patterns))
	for i, pattern := range p.Patterns {
		patterns[i] = pattern.String()
	}
	w.list("patterns", patterns)
	w.attribute("category", Quote(string(p.Category)), true)
	w.attribute("severity", Quote(string(p.Severity)), true)
	w.WriteString("}\n")
}

func (w *writer) attribute(name, expression string, needed bool) {
	if needed {
		fmt.Fprintf(w, "%s = %s\n", name, expression)
	}
}

func (w *writer) list(name string, texts []string) {
	terms := make([]string, len(texts))
	for i, text := range texts {
		terms[i] = term(text)
	}
	w.attribute(name, listOfTerms(terms), len(terms) > 0)
}

func (w *writer) globs(name string, set glob.Set) {
	w.attribute(name, listOfTerms(globTerms(set)), len(set) > 0)
}

func (w *writer) object(name string, terms map[string]string) {
	var items strings.Builder
	for _, key := range sortedKeys(terms) {
		fmt.Fprintf(&items, "%s = %s\n", Quote(key), strings.TrimSuffix(terms[key], "\n"))
	}
	w.attribute(name, "{\n"+items.String()+"}", len(terms) > 0)
}

// term returns text as a string, or as a heredoc if it is a script.
func term(text string) string {
	const end = "SCRIPT"
	if strings.Count(text, "\n") < 2 || !strings.HasSuffix(text, "\n") || strings.Contains(text, end+"\n") ||
		strings.Contains(text, "\r") {
		return Quote(text)
	}
	return "<<" + end + "\n" + strings.NewReplacer("${", "$${", "%{", "%%{").Replace(text) + end + "\n"
}

func globTerms(set glob.Set) []string {
	terms := make([]string, len(set))
	for i, pattern := range set {
		terms[i] = Quote(notFromHome(pattern))
	}
	return terms
}

// notFromHome keeps a folder named ~ from meaning the home folder.
func notFromHome(name string) string {
	if glob.Within("~", name) {
		return "./" + name
	}
	return name
}

func listOfTerms(terms []string) string {
	if line := strings.Join(terms, ", "); len(line) <= listWidth && !strings.Contains(line, "\n") {
		return "[" + line + "]"
	}
	return "[\n" + strings.Join(terms, ",\n") + ",\n]"
}
