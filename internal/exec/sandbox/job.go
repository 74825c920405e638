package sandbox

import (
	"fmt"
	"net"
	"strings"

	"example.com/verify/internal/environ"
	"example.com/verify/internal/exec/sandbox/helper"
	"example.com/verify/internal/exec/sandbox/proxy"
	"example.com/verify/internal/files"
)

// A job is a Spec on its way to being run: each level fills in what it needs.
type job struct {
	Spec
	host   Host
	shared *sharedView
	env    environment
	// root and restrictions are for the helper, and nil where the level has none.
	root         *helper.Root
	restrictions *helper.Restrictions
	unenforced   []string
	// inPlace means that a build tree is shown at the project's own path.
	inPlace bool
	// shown holds the grants of a confined command.
	shown []grant
	// traced lists the system calls that it is to report.
	traced []helper.TracedCall
	// temporary is the command's TMPDIR, where it has no /tmp of its own.
	temporary       string
	forgetTemporary func()
	// lasting lists the folders that it can write and that others' files are in.
	lasting []string
	proxy   *proxy.Proxy
	// recycle may save the scratch folder from being removed. It may be nil.
	recycle func()
}

// release removes the job's own folders, as far as it can.
func (j *job) release() {
	if j.recycle != nil {
		j.recycle()
	}
	if _ = files.RemoveAll(j.Scratch); j.forgetTemporary != nil && files.RemoveAll(j.temporary) == nil {
		j.forgetTemporary()
	}
}

func (j *job) lackIf(condition bool, control string) {
	if condition {
		j.unenforced = append(j.unenforced, control)
	}
}

// configured reports whether a variable has a value of the configuration's,
// rather than none or the caller's.
func (j *job) configured(name string) bool {
	value, ok := environ.Lookup(j.Env, name)
	inherited, known := environ.Lookup(j.host.Env, name)
	return ok && (!known || value != inherited)
}

// provide sets a variable, unless the configuration has.
func (j *job) provide(name, value string) {
	if !j.configured(name) {
		j.env.set(name, value)
	}
}

// provideJava adds options for every JVM. The last of two counts, so ours
// follow the caller's and precede the configuration's.
func (j *job) provideJava(options string) {
	const name = "JAVA_TOOL_OPTIONS"
	both := j.env.get(name) + " " + options
	if own := environ.Get(j.Env, name); j.configured(name) && own != javaNetworkOptions(environ.Get(j.host.Env, name)) {
		both = options + " " + j.env.get(name)
	}
	j.env.set(name, strings.TrimSpace(both))
}

// useProxy points the command at our proxy, which uses the caller's in its turn.
func (j *job) useProxy(address string) {
	for name := range strings.FieldsSeq(proxyVariables + " " + strings.ToLower(proxyVariables)) {
		if !j.configured(name) {
			j.env.unset(name)
		}
	}
	for _, entry := range proxy.Env(address) {
		if name, value, _ := strings.Cut(entry, "="); name == "JAVA_TOOL_OPTIONS" {
			j.provideJava(value)
		} else {
			j.provide(name, value)
		}
	}
}

// serveProxyOnHost is for a command that shares the host's loopback. It returns the port.
func (j *job) serveProxyOnHost() (int, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, fmt.Errorf("start the proxy: %w", err)
	}
	j.proxy.Serve(listener)
	j.useProxy(listener.Addr().String())
	return listener.Addr().(*net.TCPAddr).Port, nil
}
