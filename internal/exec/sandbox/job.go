package sandbox

import (
	"fmt"
	"net"
	"strings"

	"example.com/verify/internal/environ"
	"example.com/verify/internal/exec/sandbox/helper"
	"example.com/verify/internal/exec/sandbox/proxy"
	"example.com/verify/internal/files"
	"example.com/verify/internal/toolneeds"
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
	// surroundings are what the tools are told of the level's set-up.
	surroundings toolneeds.Sandbox
	// ownTools and moved remember the results of runs and moves.
	ownTools []bool
	moved    []move
	// recycle may save the scratch folder from being removed. It may be nil.
	recycle func()
	// worker is nil unless its processes may stay. cache is nil unless it has a ~/.cache of ours.
	worker *worker
	cache  *cacheWatcher
	drafts []draft
}

// release removes the job's own folders, as far as it can.
func (j *job) release() {
	if j.worker != nil {
		return // they are the worker's
	}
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
	if name == "PATH" {
		inherited = absolutePaths(inherited)
	}
	return ok && (!known || value != inherited)
}

// provide sets a variable, unless the configuration has.
func (j *job) provide(name, value string) {
	if !j.configured(name) {
		j.env.set(name, value)
	}
}

// useProxy points the command at our proxy, which uses the caller's in its turn.
func (j *job) useProxy(address string) {
	own := collect(j.host.Tools, func(t *toolneeds.Tool) []string { return t.Variables.Proxies })
	for _, name := range append(own, strings.Fields(proxyVariables)...) {
		for _, spelling := range []string{name, strings.ToLower(name)} {
			if !j.configured(spelling) {
				j.env.unset(spelling)
			}
		}
	}
	j.surroundings.ProxyHost, j.surroundings.ProxyPort, _ = net.SplitHostPort(address)
	for _, entry := range proxy.Env(address) {
		name, value, _ := strings.Cut(entry, "=")
		j.provide(name, value)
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
