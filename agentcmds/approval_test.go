package agentcmds

import (
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/verify/internal/testenv"
	"example.com/verify/project"
	"example.com/verify/result"
)

const scriptProfile = `profile "greet" {
  risk    = "script"
  command = ["echo"]
  operand "name" { pattern = "\\w+" }
}`

type desk struct {
	*Catalog
	t    *testing.T
	root string
	now  time.Time
}

func openDesk(t *testing.T) *desk {
	t.Helper()
	testenv.NeedPrograms(t, "git", "echo")
	d := &desk{t: t, root: t.TempDir(), now: time.Now()}
	write(t, d.root, "verify.hcl", scriptProfile)
	var err error
	d.Catalog, err = Open(t.Context(), project.Settings{
		Dir: d.root, Env: os.Environ(), StateDir: t.TempDir(), BuildDir: t.TempDir(),
		Sandbox: result.LevelNone, Now: func() time.Time { return d.now },
	})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func greeting() result.Request { return result.Request{Profile: "greet", ExtraArgs: []string{"world"}} }

func (d *desk) expect(req result.Request, want result.Code) *result.Command {
	d.t.Helper()
	res, err := d.Exec(d.t.Context(), req, Options{})
	if err != nil || res.Code != want {
		d.t.Fatalf("got %+v, %v; want the code %q", res, err, want)
	}
	return res
}

func (d *desk) grant(lasting time.Duration) string {
	d.t.Helper()
	id := d.expect(greeting(), result.CodeApprovalRequired).Approval.ID
	if err := d.Approve(d.t.Context(), id, Grant{Approver: "reviewer", For: lasting}); err != nil {
		d.t.Fatal(err)
	}
	return id
}

func TestRacingUsesOfAGrantRunOnce(t *testing.T) {
	d := openDesk(t)
	d.grant(0)
	var ran atomic.Int32
	var racers sync.WaitGroup
	for range 6 {
		racers.Go(func() {
			if res, err := d.Exec(t.Context(), greeting(), Options{}); err == nil && res.OK {
				ran.Add(1)
			}
		})
	}
	if racers.Wait(); ran.Load() != 1 {
		t.Errorf("it ran %d times", ran.Load())
	}
}

func TestAGrantCoversExactlyItsRequest(t *testing.T) {
	d := openDesk(t)
	write(t, d.root, "sub/file", "")
	d.grant(0)
	for _, change := range []func(*result.Request){
		func(r *result.Request) { r.ExtraArgs = []string{"moon"} },
		func(r *result.Request) { r.WorkingDirectory = "sub" },
		func(r *result.Request) { r.TimeoutSeconds = 600 },
	} {
		req := greeting()
		change(&req)
		d.expect(req, result.CodeApprovalRequired)
	}
	write(t, d.root, "verify.hcl", strings.Replace(scriptProfile, "risk", "env = { A = 1 }\nrisk", 1))
	d.expect(greeting(), result.CodeApprovalRequired)

	write(t, d.root, "verify.hcl", "# Only moved down.\n"+scriptProfile)
	d.expect(greeting(), "")
}

func TestGrantsExpire(t *testing.T) {
	d := openDesk(t)
	id := d.grant(0)
	d.now = d.now.Add(answerTTL)
	if err := d.Approve(t.Context(), id, Grant{}); !errors.Is(err, project.ErrUsage) {
		t.Errorf("an expired request is approved: %v", err)
	}

	d.grant(3 * time.Hour)
	d.expect(greeting(), "")
	d.now = d.now.Add(2 * time.Hour)
	d.expect(greeting(), "")
	d.now = d.now.Add(time.Hour)
	d.expect(greeting(), result.CodeApprovalRequired)
}

func TestMalformedRequests(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "it is empty",
		"[]":                              "cannot be a JSON array",
		`{"profile": "a", "env": {}}`:     `unknown field "env"`,
		`{"network": true}`:               `unknown field "network"`,
		`{"extraArgs": "-x"}`:             "extraArgs cannot be a JSON string",
		`{"profile": "a"} {}`:             "more text follows",
		strings.Repeat(" ", maxRequest+1): "larger than 256 KiB",
	} {
		if _, err := readRequest(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %q", text, err, want)
		}
	}
	utf16 := "\xff\xfe" + strings.Join(strings.Split(`{"line": "ls"}`, ""), "\x00") + "\x00"
	if req, err := readRequest(strings.NewReader(utf16)); req.Line != "ls" {
		t.Errorf("UTF-16 gave %+v, %v", req, err)
	}
	if req, err := readRequest(strings.NewReader("\ufeff{\"line\": \"ls\"}\r\n")); req.Line != "ls" {
		t.Errorf("a BOM gives %+v, %v", req, err)
	}
}
