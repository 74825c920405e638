package clients_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tailscale/hujson"

	"example.com/verify/internal/serve/clients"
	"example.com/verify/project"
)

// merged returns what a file holds after the client's settings were added, twice.
func merged(t *testing.T, name, file, text string) (string, error) {
	t.Helper()
	root := t.TempDir()
	path := filepath.Join(root, file)
	client, err := clients.Find(name)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755),
		os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, second := range []bool{false, true} {
		files, err := client.Settings(root)
		if err != nil && !second {
			return "", err
		} else if err != nil {
			t.Fatalf("it cannot read what it wrote: %v", err)
		}
		for _, f := range files {
			if second && f.Changed {
				t.Errorf("%s changed the second time", f.Name)
			}
			if err := f.Write(root); err != nil {
				t.Fatal(err)
			}
		}
	}
	got, err := os.ReadFile(path)
	return string(got), err
}

func TestSettingsKeepWhatIsThere(t *testing.T) {
	const (
		before = "{\n\t// ours\n\t\"z\": 1.0,\n\t\"mcpServers\": {\n\t\t\"db\": {\"command\": \"<é>\"} // last\n" +
			"\t},\n\t\"a\": null\n}\n"
		after = "{\n\t// ours\n\t\"z\": 1.0,\n\t\"mcpServers\": {\n\t\t\"db\": {\"command\": \"<é>\"}, // last\n" +
			"\t\t\"verify\": {\n\t\t\t\"command\": \"verify\",\n\t\t\t\"args\": [\n\t\t\t\t\"mcp\"\n\t\t\t]\n\t\t}\n" +
			"\t},\n\t\"a\": null\n}\n"
		own = `{"mcpServers": {"verify": {"command": "/bin/verify", "args": ["mcp", "--base", "main"]}}}`
	)
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	for name, c := range map[string]struct{ before, after string }{
		"comments, order and tabs": {before, after},
		"a BOM and CRLF":           {windows(before), windows(after)},
		"the person's own server":  {own, own},
	} {
		got, err := merged(t, "claude", ".mcp.json", c.before)
		if diff := cmp.Diff(c.after, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestSettingsKeepThePersonsOwnHook(t *testing.T) {
	got, err := merged(t, "cursor", ".cursor/hooks.json",
		`{"hooks": {"stop": [{"command": "bin/verify -C api hook stop --all"}]}}`)
	if err != nil || strings.Count(got, "hook stop") != 1 || strings.Count(got, "hook start") != 1 {
		t.Errorf("got %v:\n%s", err, got)
	}
}

func TestCodexServerIsAppended(t *testing.T) {
	for _, before := range []string{
		"", "# mine\nmodel = \"m\" # no line end", "[mcp_servers.db]\r\ncommand = \"db\"\r\n",
		"\ufeffnote = '''\n[mcp_servers.verify]\n'''\n",
	} {
		got, err := merged(t, "codex", ".codex/config.toml", before)
		added, kept := strings.CutPrefix(got, before)
		if err != nil || !kept || !strings.Contains(added, "[mcp_servers.verify]") ||
			strings.Contains(added, "\r\n") != strings.Contains(before, "\r\n") {
			t.Errorf("%q became %q: %v", before, got, err)
		}
	}
}

func TestSettingsRefuseWhatTheyCannotAddTo(t *testing.T) {
	for _, c := range []struct{ client, file, text, cause string }{
		{"claude", ".mcp.json", "{\n  \"a\": }", "line 2"},
		{"claude", ".mcp.json", "[]", "the top level is not an object"},
		{"claude", ".claude/settings.json", `{"hooks": []}`, "hooks is not an object"},
		{"claude", ".claude/settings.json", `{"permissions": {"deny": "all"}}`, "permissions.deny is not a list"},
		{"codex", ".codex/config.toml", "a = 1\nb = = 2", "line 2"},
		{"codex", ".codex/config.toml", `mcp_servers = {db = {command = "db"}}`, "inline table"},
	} {
		_, err := merged(t, c.client, c.file, c.text)
		if !errors.Is(err, project.ErrUsage) || !strings.Contains(err.Error(), c.file+": ") ||
			!strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: got %v, want %q", c.text, err, c.cause)
		}
	}
}

// Whatever is accepted stays JSON, and loses no byte but white space.
func FuzzSettings(f *testing.F) {
	for _, seed := range []string{
		"", "{}", `{"hooks":{"AfterAgent":[1,],},}`, "{/*a*/\"hooks\"/*b*/:/*c*/{//d\n}/*e*/}//f\n",
		`{"hooks":1,"hooks":{}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := merged(t, "gemini", ".gemini/settings.json", text)
		if err != nil {
			return
		}
		if _, err := hujson.Parse([]byte(strings.TrimPrefix(got, "\ufeff"))); err != nil {
			t.Fatalf("%v:\n%s", err, got)
		}
		rest := got
		for _, b := range []byte(strings.Join(strings.Fields(text), "")) {
			i := strings.IndexByte(rest, b)
			if i < 0 {
				t.Fatalf("%q lost a %q:\n%s", text, b, got)
			}
			rest = rest[i+1:]
		}
	})
}
