package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/testenv"
	"example.com/verify/result"
)

type scriptCommand = func(ts *testscript.TestScript, negated bool, args []string)

// scriptCommands are what a script may use besides testscript's own.
func scriptCommands() map[string]scriptCommand {
	return map[string]scriptCommand{
		"status":   statusCommand,
		"json":     jsonCommand,
		"need":     needCommand,
		"commit":   commitCommand,
		"replace":  replaceCommand,
		"copytree": copyTreeCommand,
		"step":     stepCommand,
		"await":    awaitCommand,

		"cacheserver": cacheServerCommand,
		"fileserver":  fileServerCommand,
	}
}

// status CODE PROGRAM ARG... runs a program, which must exit with that code.
func statusCommand(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// json FILE PATH REGEXP matches a whole value in a JSON file, or in stdout. PATH is
// like stages.0.status; * joins all elements with commas, and # counts them.
func jsonCommand(ts *testscript.TestScript, negated bool, args []string) {
	var document json.RawMessage
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &document))
	got := jsonAt(document, strings.Split(args[1], "."))
	if regexp.MustCompile(`^(?s:`+args[2]+`)$`).MatchString(got) == negated {
		ts.Fatalf("%s is %q", args[1], got)
	}
}

func jsonAt(value json.RawMessage, path []string) string {
	var text string
	var object map[string]json.RawMessage
	var list []json.RawMessage
	switch {
	case len(path) == 0 && json.Unmarshal(value, &text) == nil && string(value) != "null":
		return text
	case len(path) == 0:
		var compact bytes.Buffer
		_ = json.Compact(&compact, value) // a missing value is ""
		return compact.String()
	case json.Unmarshal(value, &list) != nil:
		_ = json.Unmarshal(value, &object)
		return jsonAt(object[path[0]], path[1:])
	case path[0] == "#":
		return strconv.Itoa(len(list))
	}
	var values []string
	for i, element := range list {
		if path[0] == "*" || path[0] == strconv.Itoa(i) {
			values = append(values, jsonAt(element, path[1:]))
		}
	}
	return strings.Join(values, ",")
}

// need NAME... asks for programs, or for the sandbox levels namespaces and
// landlock; "sandbox" is any level, and "tmpfs" is a mount under `unshare -rm`.
func needCommand(ts *testscript.TestScript, _ bool, args []string) {
	levels := map[string]result.Level{
		"namespaces": result.LevelNamespaces, "landlock": result.LevelLandlock, "sandbox": "",
	}
	for _, name := range args {
		_, err := exec.LookPath(name)
		if level, ok := levels[name]; ok {
			host := sandbox.Host{Env: os.Environ(), StateDir: ts.Getenv("VERIFY_STATE_DIR")}
			ts.Check(os.MkdirAll(host.StateDir, 0o700))
			_, err = sandbox.New(level, host).Level(context.Background())
		}
		if name == "nginx" {
			_, err = findNginx()
		}
		if name == "tmpfs" {
			err = exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", ts.Getenv("OUTSIDE")).Run()
		}
		if err != nil && testenv.Strict() {
			ts.Fatalf("%s is missing: %v", name, err)
		}
		if err != nil {
			ts.Value(scriptT{}).(testscript.T).Skip(name, "is missing:", err)
		}
	}
}

// scriptT is the key under which a script finds its test.
type scriptT struct{}

// commit commits all that is in the current folder, making a repository if need be.
func commitCommand(ts *testscript.TestScript, _ bool, _ []string) {
	const initOnce = "git rev-parse --git-dir >/dev/null 2>&1 || git init -qb main"
	ts.Check(ts.Exec("sh", "-ec", initOnce+"; git add -A; git commit -q --allow-empty -m commit"))
}

// replace FILE OLD NEW edits a file, in which OLD must occur. \n is a new line.
func replaceCommand(ts *testscript.TestScript, _ bool, args []string) {
	lines := strings.NewReplacer(`\n`, "\n")
	text, old := ts.ReadFile(args[0]), lines.Replace(args[1])
	if !strings.Contains(text, old) {
		ts.Fatalf("%s does not hold %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, old, lines.Replace(args[2]), 1)), 0o644))
}

// copytree FROM TO copies a folder, such as $REPO/examples/java-maven.
func copyTreeCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
}

// await SHELL-LINE waits until the line succeeds.
func awaitCommand(ts *testscript.TestScript, _ bool, args []string) {
	deadline := time.Now().Add(time.Minute)
	for ; ts.Exec("sh", "-c", args[0]) != nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("it never came true")
		}
	}
}
