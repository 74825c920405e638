package dsl_test

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/verify/dsl"
	"example.com/verify/result"
)

func options() dsl.Options {
	return dsl.Options{
		Parsers: []string{"auto", "junit", "maven"},
		Catalogs: fstest.MapFS{
			"git.hcl": {Data: []byte(`
locals { git = ["git", "--no-pager"] }
profile "git.log" { command = concat(local.git, ["log"]) }
profile "git.status" { command = concat(local.git, ["status"]) }
`)},
			"broken.hcl": {Data: []byte("read only when named")},
		},
		Files: func() ([]string, error) {
			return []string{"go.mod", "svc-old/go.mod", "svc/api/go.mod", "svc/api/main.go", "svc/web shop/go.mod"}, nil
		},
	}
}

func source(text string) []dsl.Source {
	return []dsl.Source{{Name: "verify.hcl", Text: []byte(text)}}
}

func load(t *testing.T, text string) *dsl.Config {
	t.Helper()
	cfg, err := dsl.Load(source(text), options())
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func problems(t *testing.T, err error) []result.Problem {
	t.Helper()
	var mistakes *dsl.Error
	if !errors.As(err, &mistakes) {
		t.Fatalf("got %v, want a *dsl.Error", err)
	}
	return mistakes.Problems
}

// wantMistake checks that err holds one problem, with the given words.
func wantMistake(t *testing.T, err error, words string) {
	t.Helper()
	if len(problems(t, err)) != 1 || !strings.Contains(err.Error(), words) {
		t.Errorf("got %.2000v\nwant one problem with %q", err, words)
	}
}

func equal[T any](t *testing.T, got, want T, opts ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, append(opts, cmp.Transformer("text", patternText))...); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func patternText(re *regexp.Regexp) string {
	if re == nil {
		return ""
	}
	return re.String()
}

var anywhere = cmpopts.IgnoreTypes(result.Location{})

// command returns what a block with only argv and a timeout gives, after an edit.
func command(timeout time.Duration, argv string, edit func(*dsl.Command)) dsl.Command {
	c := dsl.Command{
		Argv: strings.Fields(argv), Dir: ".", Timeout: timeout, Staging: true, Parser: "auto",
		Limits: dsl.Limits{Processes: 1024, Disk: 10 << 30, Output: 64 << 20, Egress: 2 << 30},
	}
	edit(&c)
	return c
}

func TestEveryAttribute(t *testing.T) {
	sources, err := dsl.Read(os.DirFS("testdata/complete"))
	if err != nil {
		t.Fatal(err)
	}
	got, err := dsl.Load(sources, options())
	if err != nil {
		t.Fatal(err)
	}
	nothing := func(*dsl.Command) {}
	equal(t, got, &dsl.Config{
		Files:  []string{"verify.hcl", "verify.profiles.hcl"},
		Budget: dsl.Budget{Timeout: 20 * time.Minute, Parallel: 2, Attempts: 3},
		Stages: []dsl.Stage{
			{Name: "plain", Block: "plain", Cache: true, Command: command(10*time.Minute, "make", nothing)},
			{
				Name: "full", Block: "full", Needs: []string{"plain"}, Inputs: []string{"pom.xml", "src/**"},
				Advisory: true, FailOn: "warning", MinTests: 3, MaxSkipped: new(0), Retries: 2,
				PassFiles: true, Fixes: true, Cache: true, Pinned: []string{"src/test/**"},
				Command: dsl.Command{
					Argv: []string{"mvn", "-Djdk=17", "4"}, Dir: "shop/api", Timeout: 90 * time.Second,
					Env: map[string]string{"DEBUG": "true", "TZ": "UTC"}, PassEnv: []string{"LICENSE"},
					Secrets: []dsl.Secret{{Name: "npm", Env: "NPM_TOKEN", TTL: 10 * time.Minute}},
					Writes:  []string{"target/**"}, Hide: []string{"*.key"}, Reads: []string{"~/.m2", "../sdk"},
					Caches: []string{"~/.npm"}, Sockets: []string{"/run/app.sock"}, Loopback: true,
					Network: dsl.Network{Hosts: []string{"*.example.com", "localhost:5432", "192.0.2.1",
						"[2001:db8::1]:443", "::1"}},
					Parser: "todo",
					Reports: []dsl.Report{{Parser: "junit", Glob: "a/*.xml"}, {Parser: "junit", Glob: "b.xml"},
						{Parser: "todo", Glob: "todo.txt"}},
					Limits: dsl.Limits{
						Memory: 2 << 30, Disk: 1_500_000_000, Output: 4096, Egress: 1 << 20,
						Processes: 64, CPUs: 2, ChangedFiles: new(0), ChangedLines: new(200),
					},
				},
			},
		},
		Profiles: []dsl.Profile{
			{
				Name: "count", Description: "Count lines", Risk: "read", Line: []string{"wc"},
				Command: command(time.Minute, "wc -l", nothing),
				Options: []dsl.Option{{Name: "--total=", Value: regexp.MustCompile("^(?:auto|never)$")}, {Name: "-c"}},
				Operands: []dsl.Operand{{Name: "word", Pattern: regexp.MustCompile(`^(?:\w+)$`)},
					{Name: "files", Path: true, Repeated: true}},
				Accepts: []dsl.Example{{Args: []string{"-c", "x"}}}, Rejects: []dsl.Example{{Args: []string{"-z"}}},
			},
			{Name: "git.log", Catalog: "git", Command: command(time.Minute, "git --no-pager log", nothing)},
			{Name: "git.status", Command: command(time.Minute, "git status -s", nothing)},
		},
		Parsers: []dsl.Parser{{
			Name: "todo", Category: "build", Severity: "note",
			Patterns: []*regexp.Regexp{regexp.MustCompile("TODO (?P<message>.+)")},
		}},
		Secrets: []dsl.Secret{{Name: "npm", Env: "NPM_TOKEN", TTL: 10 * time.Minute}},
		Policy: dsl.Policy{
			Risks: map[result.Risk]dsl.Decision{
				"read": dsl.Allow, "build": dsl.Allow, "format": dsl.Allow, "install": dsl.Approve,
				"script": dsl.Allow, "network": dsl.Deny, "destructive": dsl.Deny, "privileged": dsl.Deny,
			},
			Unknown: dsl.Approve,
			Deny:    []*regexp.Regexp{regexp.MustCompile("deploy")},
			Allow:   []*regexp.Regexp{regexp.MustCompile("^(?:make .*)$")},
		},
		Integrity: dsl.Integrity{Protect: []string{".mvn/**"}, Dependencies: []string{"node_modules"},
			SuppressionAdded: "error"},
		Cache: dsl.Cache{
			URL:   "https://cache.example.com/verify",
			Trust: []string{"ci+256981f3+AUiJk3i/8JRpM3ERngooZHi9utqV4jc7HKbxqyiGmb2U"},
		},
	}, anywhere, cmpopts.IgnoreFields(dsl.Config{}, "Digest", "Policy.Command"))
	equal(t, got.Profiles[0].Declared,
		result.Location{Path: "verify.profiles.hcl", Line: 3, Column: 1, EndLine: 3, EndColumn: 16})
}

func TestEmptyConfiguration(t *testing.T) {
	cfg := load(t, "")
	equal(t, cfg.Budget, dsl.Budget{Timeout: time.Hour, Attempts: 5})
	equal(t, cfg.Integrity, dsl.Integrity{SuppressionAdded: "warning", AssertionRemoved: "warning"})
	equal(t, []dsl.Decision{cfg.Policy.Unknown, cfg.Policy.Risks["script"]}, []dsl.Decision{dsl.Deny, dsl.Approve})
}

func TestDefaults(t *testing.T) {
	cfg := load(t, `
secret "npm" { env = "NPM_TOKEN" }
catalog "git" {}
defaults {
  dir      = "app"
  timeout  = "30m"
  env      = { A = "1", B = "2", C = "3" }
  reads    = ["~/.m2", ".env"]
  hide     = ["*.key"]
  writes   = ["out/**"]
  caches   = ["~/.npm"]
  sockets  = ["/run/app.sock"]
  secrets  = [secret.npm]
  reports  = { junit = "all.xml" }
  network  = true
  loopback = true
  staging  = false
  limits {
    memory = "1GiB"
    cpus   = 1
  }
}
stage "own" {
  command = ["make"]
  timeout = "1m"
  dir     = null
  env     = { B = "own", C = null }
  reads   = ["/sdk", "~/.m2/"]
  reports = { junit = "own.xml" }
  network = []
  limits { cpus = 2 }
}
stage "heir" { command = ["make"] }
`)
	helpful := func(c *dsl.Command) {
		c.Env, c.Reads, c.Hide = map[string]string{"A": "1", "B": "2", "C": "3"}, []string{"~/.m2"}, []string{"*.key"}
		c.Limits.Memory, c.Limits.CPUs = 1<<30, 1
	}
	all := func(c *dsl.Command) {
		helpful(c)
		c.Dir, c.Reads, c.Writes = "app", []string{"~/.m2", ".env"}, []string{"out/**"}
		c.Caches, c.Sockets = []string{"~/.npm"}, []string{"/run/app.sock"}
		c.Secrets = []dsl.Secret{{Name: "npm", Env: "NPM_TOKEN"}}
		c.Reports = []dsl.Report{{Parser: "junit", Glob: "all.xml"}}
		c.Network.Open, c.Loopback, c.Staging = true, true, false
	}
	equal(t, cfg.Stages[0].Command, command(time.Minute, "make", func(c *dsl.Command) {
		all(c)
		c.Env, c.Reads = map[string]string{"A": "1", "B": "own"}, []string{"~/.m2", ".env", "/sdk"}
		c.Reports[0].Glob, c.Network.Open, c.Limits.CPUs = "own.xml", false, 2
	}))
	equal(t, cfg.Stages[1].Command, command(30*time.Minute, "make", all))
	equal(t, cfg.Profiles[0].Command, command(time.Minute, "git --no-pager log", helpful))
}

func TestFailureToListFilesIsNoMistake(t *testing.T) {
	opts := options()
	opts.Files = func() ([]string, error) { return nil, fs.ErrPermission }
	if _, err := dsl.Load(source(`locals { a = try(fileset("*"), []) }`), opts); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v, want the error of Files", err)
	}
}
