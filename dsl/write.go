package dsl

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"example.com/verify/internal/glob"
)

// listWidth is the length past which a list has a line for each element.
const listWidth = 100

// Expand returns HCL that gives the stages of a configuration with no use block,
// along with its secrets, its parsers and its rules of integrity.
func Expand(config *Config) []byte {
	var w writer
	for _, s := range config.Stages {
		w.block("\nstage "+Quote(s.Name), stageBody(s))
	}
	for _, s := range config.Secrets {
		w.block("\nsecret "+Quote(s.Name), bodyOf(secretFields(), s, Secret{}))
	}
	for _, p := range config.Parsers {
		w.block("\nparser "+Quote(p.Name), bodyOf(parserFields(), p, defaultParser()))
	}
	w.block("\n# With a base revision, these rules apply to the change.\nintegrity",
		bodyOf(integrityFields(), config.Integrity, defaultIntegrity()))
	return hclwrite.Format([]byte(w.String()))
}

// AttributeValue returns one of the stage's attributes as HCL, or "" if it has no value to show.
func (s Stage) AttributeValue(name string) string {
	return cmp.Or(commandFields().value(s.Command, name), stageFields().value(s, name))
}

// Quote returns text as an HCL string.
func Quote(text string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}

// A writer collects HCL. Its methods leave out an attribute with no value, and a block with nothing in it.
type writer struct{ strings.Builder }

func (w *writer) attribute(name, expression string) {
	if expression != "" {
		fmt.Fprintf(w, "%s = %s\n", name, strings.TrimSuffix(expression, "\n"))
	}
}

func (w *writer) block(header, body string) {
	if body != "" {
		fmt.Fprintf(w, "%s {\n%s}\n", header, body)
	}
}

func bodyOf[S any](table fields[S], s, defaults S) string {
	var w writer
	table.write(&w, s, defaults)
	return w.String()
}

func stageBody(s Stage) string {
	defaults := Stage{Command: baseCommand(), Cache: s.isOffline()}
	defaults.Timeout = stageTimeout

	var w writer
	if len(s.Needs) > 0 {
		w.attribute("needs", writeList(s.Needs, func(name string) string { return Reference("stage", name) }))
	}
	commandFields().write(&w, s.Command, defaults.Command)
	stageFields().write(&w, s, defaults)
	w.block("limits", bodyOf(limitsFields(), s.Limits, defaults.Limits))
	return w.String()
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

// writePath writes a folder or a glob, and keeps a folder named ~ from meaning the home folder.
func writePath(name string) string {
	switch {
	case glob.Within("~", name):
		name = "./" + name
	case glob.Within("!~", name):
		name = "!./" + name[1:]
	}
	return writeString(name)
}

// writeList gives nothing for a nil list, which is not the same as an empty one.
func writeList[T any](elements []T, write func(T) string) string {
	if elements == nil {
		return ""
	}
	terms := make([]string, len(elements))
	for i, element := range elements {
		terms[i] = write(element)
	}
	if line := strings.Join(terms, ", "); len(line) <= listWidth && !strings.Contains(line, "\n") {
		return "[" + line + "]"
	}
	return "[\n" + strings.Join(terms, ",\n") + ",\n]"
}

func writeMap[T any](entries map[string]T, write func(T) string) string {
	if len(entries) == 0 {
		return ""
	}
	var w writer
	for _, key := range sortedKeys(entries) {
		w.attribute(Quote(key), write(entries[key]))
	}
	return "{\n" + w.String() + "}"
}
