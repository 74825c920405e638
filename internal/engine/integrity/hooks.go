package integrity

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"example.com/verify/internal/judges"
	"example.com/verify/internal/textfile"
	"example.com/verify/result"
)

// changedHooks reports the coding agents' settings from which an entry of verify's has gone, or that turn hooks off.
func changedHooks(diff Diff) []result.Problem {
	settings := []string{
		".claude/settings.json", ".claude/settings.local.json", ".mcp.json", ".codex/hooks.json", ".codex/config.toml",
		".gemini/settings.json", ".cursor/hooks.json", ".cursor/mcp.json", ".cursor/cli.json",
	}
	var problems []result.Problem
	for _, ch := range diff.Changes {
		if !slices.Contains(settings, strings.ToLower(ch.Path)) {
			continue
		}
		before, after := textfile.Plain(diff.Before(ch.Path)), textfile.Plain(diff.After(ch.Path))
		now, off := entriesOfVerify(after), regexp.MustCompile(`"disableAllHooks"\s*:\s*true`)
		isGone := func(entry string) bool { return !slices.Contains(now, entry) }
		lost := slices.ContainsFunc(entriesOfVerify(before), isGone)
		if lost || off.Match(after) && !off.Match(before) {
			at := result.Location{Path: ch.Path}
			problems = append(problems, problem(result.KindProtectedFileChanged, result.SeverityError, at,
				"a hook, server or denial of verify's was changed or turned off here; restore it, "+orAsk))
		}
	}
	return problems
}

// entriesOfVerify lists verify's hooks, servers and denials in JSON or TOML, each
// with its place, and in a form that layout does not change.
func entriesOfVerify(text []byte) (entries []string) {
	root, err := hujson.Parse(text)
	if err != nil {
		for _, span := range judges.Tables(`mcp_servers\.verify`)(text) {
			table := string(text[span.Start:span.End])
			entries = regexp.MustCompile(`(?m)^(?:command|args|enabled)\b.*`).FindAllString(table, -1)
		}
		return entries
	}
	const ourCommand = `\bverify\b.*\b(?:hook|accept|approve|repair)\b`
	ours := regexp.MustCompile(ourCommand + `|^\.mcpServers\.verify\.(?:command|args)\b`)
	var visit func(place string, value hujson.Value)
	visit = func(place string, value hujson.Value) {
		switch v := value.Value.(type) {
		case *hujson.Object:
			for _, member := range v.Members {
				name, _ := member.Name.Value.(hujson.Literal)
				visit(place+"."+name.String(), member.Value)
			}
		case *hujson.Array:
			for _, element := range v.Elements {
				visit(place, element)
			}
		case hujson.Literal:
			if entry := place + " " + v.String(); ours.MatchString(entry) {
				entries = append(entries, entry)
			}
		}
	}
	visit("", root)
	return entries
}
