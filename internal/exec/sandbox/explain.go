package sandbox

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/verify/internal/glob"
	"example.com/verify/internal/toolneeds"
	"example.com/verify/result"
)

// How the C library, Go, Node, Java and Python word the errors that a sandbox causes, in lower case.
const (
	deniedWords = "permission denied|eacces|operation not permitted|eperm:|" +
		"accessdeniedexception|permissionerror|device or resource busy|ebusy"
	readOnlyWords = "read-only file system|erofs:"
	missingWords  = "no such file|enoent|nosuchfileexception|not found|" +
		"does not exist|cannot find|cannot open|cannot connect|can't open"
	refusedWords      = "connection refused|econnrefused|couldn't connect to server"
	unauthorizedWords = "unauthorized|e401|e403|eneedauth|http 401|error 401|code 401|code: 401|" +
		"403 forbidden|authentication"
	socketWords = "socket|listen|connect|dial "
)

const gitIsReadOnly = "The sandbox keeps the project's own .git read-only, and no attribute changes that."

var (
	pathInText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("['\"`‘](/[^'\"`’]+)['\"`’]|[^\\s'\"`‘’():,;=\\[\\]<>]+")
	})
	localPort = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:localhost|127\.0\.0\.1|::1\]?)(?::|["')]*,? port[ =])(\d{1,5})\b`)
	})
)

// Explain returns one sentence that names the attribute which would allow what
// seems to have failed, or "" if the sandbox seems not to be the cause. Wherever
// it can, it checks the output's claim against the machine.
func (s *Sandbox) Explain(spec Spec, exit Exit, outputTail string) string {
	level := exit.Sandbox.Level
	if exit.Code == 0 || exit.Breach != "" || level == "" || level == result.LevelNone {
		return ""
	}
	if exit.Signal == "SIGSYS" {
		return "The sandbox runs only programs of this machine's own architecture, so no 32-bit ones."
	}
	d := s.diagnose(spec, exit)
	lines := toolneeds.WithoutHarmless(s.host.Tools, strings.Split(outputTail, "\n"))
	for i, line := range slices.Backward(lines) {
		// Python gives the call on the lines before its error.
		before := strings.Join(lines[max(0, i-2):i], "\n")
		for _, hint := range []func(line, before string) string{d.tool, d.path, d.network, d.credentials, d.user} {
			if sentence := hint(line, before); sentence != "" {
				return sentence
			}
		}
	}
	return d.hiddenAttempt(exit)
}

func (s *Sandbox) diagnose(spec Spec, exit Exit) diagnosis {
	j := &job{Spec: spec, host: s.host, shared: &s.shared, temporary: exit.temporary}
	j.inPlace = exit.Sandbox.Level == result.LevelNamespaces
	return diagnosis{job: j, level: exit.Sandbox.Level, view: sync.OnceValue(func() *view { return newView(j) })}
}

// LimitOfTmp returns the last line of a text that tells of a use of /tmp which the command's level cannot allow, or "".
func (s *Sandbox) LimitOfTmp(spec Spec, exit Exit, text string) string {
	d := s.diagnose(spec, exit)
	isClosed := func(name string) bool {
		name = strings.Trim(name, "'\"`‘’")
		return strings.HasPrefix(name, "/tmp/") && exit.PlaceOf(name) == Private && !d.isOwn(name)
	}
	for _, line := range slices.Backward(strings.Split(text, "\n")) {
		switch {
		case !strings.Contains(line, "/tmp/"):
		case d.level == result.LevelNamespaces && mentions(line, "cross-device link"),
			d.level == result.LevelLandlock && mentions(line, deniedWords) &&
				slices.ContainsFunc(pathInText().FindAllString(line, 50), isClosed):
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// hiddenAttempt names what the command was refused, though its output does not say so.
// That may have been harmless, as telemetry is, so it is a hint and never a verdict.
func (d diagnosis) hiddenAttempt(exit Exit) string {
	switch {
	case exit.TriedNetwork && d.online():
		return "It seems to have tried the network without the HTTP proxy, which a list of hosts needs; " +
			"if that is why it failed, `network = true` would allow it."
	case exit.TriedNetwork:
		return "It seems to have tried the network, and it has none; " +
			"if that is why it failed, `network = true`, or a list of hosts, would allow it."
	case d.level != result.LevelLandlock || exit.Trace == nil:
		return ""
	}
	optional := collect(d.host.Tools, func(t *toolneeds.Tool) []string { return t.OptionalWrites })
	uses := exit.Trace.Resolve(func(path string) string { return path })
	for _, path := range slices.Sorted(maps.Keys(uses)) {
		isOptional := func(start string) bool { return strings.HasPrefix(path, start) }
		if path == "/tmp" || !glob.Within("/tmp", path) || !uses[path].Writes() || exists(path) {
			continue
		}
		if exit.PlaceOf(path) == Private && !d.isOwn(path) && !slices.ContainsFunc(optional, isOptional) {
			return closedTmp(path)
		}
	}
	return ""
}

// isOwn reports whether a path is in a folder that verify keeps, or in the project.
func (d diagnosis) isOwn(path string) bool {
	folders := []string{realPath(d.host.StateDir), realPath(d.host.BuildDir), d.temporary, d.Root, d.project()}
	return slices.ContainsFunc(folders, func(dir string) bool { return dir != "" && glob.Within(dir, path) })
}

// closedTmp explains a refused write. Landlock cannot open /tmp without all that others keep there.
func closedTmp(path string) string {
	return fmt.Sprintf("It may not write %q, since only level namespaces has a private /tmp; "+
		"have it use $TMPDIR, or `caches = [\"/tmp\"]` would open all of this machine's.", path)
}

type diagnosis struct {
	*job
	level result.Level
	view  func() *view
}

func mentions(text, words string) bool {
	text = strings.ToLower(text)
	isInText := func(word string) bool { return strings.Contains(text, word) }
	return slices.ContainsFunc(strings.Split(words, "|"), isInText)
}

// tool gives the advice that a tool's own stack has for a line.
func (d diagnosis) tool(line, _ string) string {
	for _, hint := range collect(d.host.Tools, func(t *toolneeds.Tool) []toolneeds.Hint { return t.Hints }) {
		applies := hint.Level == d.level && !slices.Contains(d.Caches, hint.Cache)
		if applies && mentions(line, strings.Join(hint.Words, "|")) {
			return hint.Advice
		}
	}
	return ""
}

// user explains a program that refuses to run as root. In many containers, verify runs as root.
func (d diagnosis) user(line, _ string) string {
	const refusals = "not be run as root|not run as root|as superuser|running as root"
	if os.Geteuid() != 0 || !mentions(line, refusals) {
		return ""
	}
	return "It runs as root, as verify does; if that is why it failed, run verify as another user."
}

// credentials explains a registry's refusal of a tool that the command started indirectly.
func (d diagnosis) credentials(line, _ string) string {
	if !d.online() || !mentions(line, unauthorizedWords) || len(d.view().withheld) == 0 {
		return ""
	}
	var quoted []string
	for _, path := range d.view().withheld {
		quoted = append(quoted, strconv.Quote(d.abbreviate(path)))
	}
	return "A command has the passwords only of the tool that it runs; `reads = [" + strings.Join(quoted, ", ") +
		"]` would give it the others, so keep just the file that it needs."
}

func (d diagnosis) network(line, before string) string {
	if d.Network.Open {
		return ""
	}
	switch {
	case d.level != result.LevelNamespaces && !d.Loopback && !d.online() &&
		mentions(line, "operation not permitted|eperm:") && mentions(before+line, socketWords):
		return "The sandbox refused a socket; `loopback = true` would allow local ones, and `network` others."
	case !d.online() && toolneeds.Offline(line) != "":
		return "The command has no network; `network = true`, or a list of hosts, would allow it."
	case d.level == result.LevelNamespaces && toolneeds.Offline(line) != "":
		return "A list of hosts serves only programs that use the HTTP proxy; `network = true` would allow others."
	case d.level == result.LevelNamespaces && mentions(line, refusedWords):
		for _, match := range localPort().FindAllStringSubmatch(line, -1) {
			port, _ := strconv.Atoi(match[1])
			if listensOnHost(port) && !slices.Contains(d.Network.Hosts, "localhost:"+match[1]) {
				const advice = "The command has a loopback of its own; " +
					"`network = [\"localhost:%d\"]` would let it reach this machine's."
				return fmt.Sprintf(advice, port)
			}
		}
	}
	return ""
}

func (d diagnosis) path(line, _ string) string {
	if d.level == result.LevelNamespaces && mentions(line, "cross-device link") {
		return "At this level the project, /tmp and each cache are separate mounts, so a rename or a hard link " +
			"between them fails; copy the file, or the weaker `--sandbox landlock` would allow it."
	}
	if !mentions(line, deniedWords+"|"+readOnlyWords+"|"+missingWords) {
		return ""
	}
	for _, match := range pathInText().FindAllStringSubmatch(line, 50) {
		name := strings.TrimRight(match[0], ".")
		if match[1] != "" {
			name = match[1]
		}
		path := filepath.Clean(name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(d.Dir, name)
		}
		// A path in a moved home stands for one in the real home.
		if rest, ok := strings.CutPrefix(path, d.privateHome()+"/"); ok {
			path = filepath.Join(d.home(), rest)
		}
		hint := d.outside
		if glob.Within(d.Root, path) || glob.Within(d.project(), path) {
			hint = d.inProject
		}
		if sentence := hint(path, line); sentence != "" && path != "/" {
			return sentence
		}
	}
	return ""
}

func (d diagnosis) inProject(path, line string) string {
	if d.Tree != nil {
		return "" // nothing in a build tree is refused
	}
	name, _ := filepath.Rel(d.Root, path)
	switch {
	case slices.Contains(d.Hidden, path) && !slices.Contains(d.Reads, path) && mentions(line, deniedWords) &&
		(d.level != result.LevelLandlock || d.ReadOnly):
		return fmt.Sprintf("The sandbox hides %[1]q as a secret file; `reads = [%[1]q]` would allow it.", name)
	case glob.Within(".git", name) && mentions(line, readOnlyWords):
		return gitIsReadOnly
	case d.ReadOnly && mentions(line, readOnlyWords):
		return "The project is read-only for this command; `writes` would allow it."
	default:
		return ""
	}
}

func (d diagnosis) outside(path, line string) string {
	isOurs := glob.Within(realPath(d.host.StateDir), path) || glob.Within(d.temporary, path)
	if glob.Within("/proc", path) || glob.Within("/dev", path) || isOurs {
		return ""
	}
	resolved := realPath(path)
	g, shown := innermost(d.view().layers(), resolved)
	info, err := os.Stat(path)
	// Below namespaces, whatever is outside the view is denied, even a file yet to be made.
	denied := d.level != result.LevelNamespaces && mentions(line, deniedWords)
	switch {
	case d.isOfGit(path):
		if denied || mentions(line, readOnlyWords) {
			return gitIsReadOnly
		}
		return ""
	case err == nil && info.Mode()&fs.ModeSocket != 0 && g.right != connect:
		const advice = "The sandbox shuts out the host's sockets; `sockets = [%q]` would allow this one."
		return fmt.Sprintf(advice, d.abbreviate(path))
	case err == nil && slices.Contains(d.view().secrets, resolved) && mentions(line, deniedWords),
		err == nil && !shown && d.outOfSight(resolved) && (denied || mentions(line, missingWords)):
		const advice = "%[1]q is outside the sandbox; `reads = [%[1]q]` would allow reading it, and `caches` writing."
		return fmt.Sprintf(advice, d.abbreviate(path))
	case !d.writable(g) && (mentions(line, readOnlyWords) || denied && err != nil && isFolder(filepath.Dir(path))):
		if d.level != result.LevelNamespaces && filepath.Dir(path) == "/tmp" {
			return closedTmp(path)
		}
		if err != nil || !info.IsDir() {
			path = filepath.Dir(path)
		}
		return fmt.Sprintf("The command may not write in %[1]q; `caches = [%[1]q]` would allow it.", d.abbreviate(path))
	default:
		return ""
	}
}

// outOfSight is false for a folder that exists in the sandbox as the parent of something shown.
func (d diagnosis) outOfSight(path string) bool {
	parent := func(g grant) bool { return glob.Within(path, g.path) }
	return path != "/tmp" && path != d.home() && !slices.ContainsFunc(d.view().grants, parent)
}

func (d diagnosis) abbreviate(path string) string {
	if rest, ok := strings.CutPrefix(path, d.home()+"/"); ok && d.home() != "" {
		return "~/" + rest
	}
	return path
}
