package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/environ"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// seatbeltBase is what any build needs, files and network aside.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read)
(allow file-read-metadata)
(allow file-read-data (literal "/"))
(allow ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read)
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow system-socket (socket-domain AF_UNIX))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.system.logger")
  (global-name "com.apple.logd")
  (global-name "com.apple.bsd.dirhelper"))
(allow file-read* file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/random") (literal "/dev/urandom")
  (literal "/dev/tty") (literal "/dev/ptmx") (literal "/dev/dtracehelper")
  (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
`

// seatbeltOnline lets a program check certificates and read the network's settings.
const seatbeltOnline = `(allow system-socket (socket-domain AF_SYSTEM) (socket-domain AF_ROUTE))
(allow mach-lookup
  (global-name "com.apple.trustd")
  (global-name "com.apple.trustd.agent")
  (global-name "com.apple.SecurityServer")
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
`

// A profile is a policy for sandbox-exec. Its last matching rule decides. Paths
// are parameters, so that no name can be read as part of the policy.
type profile struct {
	text       strings.Builder
	parameters []string
}

func confineBySeatbelt(j *job) error {
	v := newView(j)
	own, err := v.moveHome(j)
	if err != nil {
		return err
	}
	own = append(own, j.provideDarwinFolders()...)
	var ports []int
	if j.proxy != nil {
		port, err := j.serveProxyOnHost()
		if err != nil {
			return err
		}
		ports = append(j.proxy.LocalPorts(), port)
	}
	p := &profile{}
	p.text.WriteString(seatbeltBase)
	p.allowFiles(j, v, own)
	p.allowNetwork(j, ports)
	j.lackIf(j.Loopback && !j.Network.Open, "network") // Its loopback is the host's own.

	command := []string{"/usr/bin/true"}
	if j.Program != "" {
		command = append([]string{j.Program}, j.Argv[min(1, len(j.Argv)):]...)
	}
	j.Program, j.Argv = sandboxExec, []string{sandboxExec, "-p", p.text.String()}
	j.Argv = append(append(append(j.Argv, p.parameters...), "--"), command...)
	return nil
}

func (p *profile) allowFiles(j *job, v *view, own []grant) {
	v.sealPolicy(j)
	for _, dir := range []string{j.host.StateDir, j.host.BuildDir} {
		if dir != "" {
			own = append(own, grant{realPath(dir), private})
		}
	}
	for _, g := range v.layers(own...) {
		switch {
		case g.right == private:
			p.rule("(deny file-read-data file-write* (subpath %s))", g.path)
		case g.right == connect:
			p.rule("(allow network-outbound (remote unix-socket (subpath %s)))", g.path)
		case j.writable(g):
			p.rule("(allow file-read* file-read-data file-map-executable file-write* (subpath %s))", g.path)
		default:
			p.rule("(allow file-read* file-read-data file-map-executable (subpath %[1]s))\n"+
				"(deny file-write* (subpath %[1]s))", g.path)
		}
	}
	p.rule("(allow network-bind (local unix-socket (subpath %[1]s)))\n"+
		"(allow network-outbound (remote unix-socket (subpath %[1]s)))", j.temporary)
	for _, secret := range v.secrets {
		p.rule("(deny file-read-data file-write* (subpath %s))", secret)
	}
	for _, dir := range v.foldersAboveGuarded(j) {
		p.rule("(deny file-write-unlink (literal %s))", dir)
	}
}

// foldersAboveGuarded returns the writable folders that hold something hidden or sealed.
// Rules go by path, so to rename one of these would take that out from under its rule.
func (v *view) foldersAboveGuarded(j *job) []string {
	guarded := slices.Clone(v.secrets)
	for _, g := range v.grants {
		if g.right == sealed {
			guarded = append(guarded, g.path)
		}
	}
	var folders []string
	layers := v.layers()
	for _, path := range guarded {
		for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if g, ok := innermost(layers, dir); ok && j.writable(g) {
				folders = append(folders, dir)
			}
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// provideDarwinFolders provides the folders that macOS programs find by other means than
// XDG_CACHE_HOME and TMPDIR, and returns those that must be granted.
func (j *job) provideDarwinFolders() []grant {
	if home, err := os.OpenRoot(j.privateHome()); err == nil {
		if j.HomeCache != "" && home.MkdirAll("Library", 0o700) == nil {
			_ = home.Symlink(realPath(j.HomeCache), "Library/Caches") // It fails if the view shows the real one.
		}
		home.Close()
	}
	j.provide("CFFIXED_USER_HOME", j.privateHome()) // Foundation does not read HOME.
	// confstr gives /var/folders/../T and C, which all of the user's programs share,
	// or with this suffix a folder in each.
	temporary := realPath(environ.Get(j.host.Env, "TMPDIR"))
	if filepath.Base(temporary) != "T" {
		return nil
	}
	const suffix = "verify"
	j.provide("DIRHELPER_USER_DIR_SUFFIX", suffix)
	var own []grant
	for _, name := range []string{"T", "C"} {
		if dir := filepath.Join(filepath.Dir(temporary), name, suffix); makeFolders(dir) == nil {
			own = append(own, grant{dir, write})
		}
	}
	return own
}

func (p *profile) allowNetwork(j *job, ports []int) {
	if j.online() {
		p.text.WriteString(seatbeltOnline)
	}
	switch {
	case j.Network.Open:
		p.text.WriteString("(allow network-bind network-inbound (local ip))\n")
		p.text.WriteString("(allow network-outbound (remote ip) (literal \"/private/var/run/mDNSResponder\"))\n")
	case j.Loopback:
		p.text.WriteString("(allow network-bind network-inbound (local ip \"localhost:*\"))\n")
		p.text.WriteString("(allow network-outbound (remote ip \"localhost:*\"))\n")
	}
	for _, port := range ports {
		fmt.Fprintf(&p.text, "(allow network-outbound (remote ip \"localhost:%d\"))\n", port)
	}
}

func (p *profile) rule(format, path string) {
	name := fmt.Sprintf("P%d", len(p.parameters))
	p.parameters = append(p.parameters, "-D"+name+"="+path)
	fmt.Fprintf(&p.text, format+"\n", `(param "`+name+`")`)
}
