package sandbox

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/verify/internal/environ"
)

// The caller's variables that commands are given, besides those that the tools name. None may select or skip tests.
const (
	identityVariables  = "HOME USER LOGNAME"
	toolchainVariables = "LD_LIBRARY_PATH PKG_CONFIG_PATH"
	// windowsVariables are those without which programs there do not start.
	windowsVariables = `SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERPROFILE USERNAME
		HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA
		PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 NUMBER_OF_PROCESSORS PROCESSOR_ARCHITECTURE OS`

	// networkFiles name a file or folder that fetching needs, which is then shown.
	networkFiles   = "SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE CURL_CA_BUNDLE GIT_SSL_CAINFO"
	proxyVariables = "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY"
)

// Environment returns the variables that every command starts with, sorted. It
// is the same from run to run, and at every level. With network, it includes the
// caller's mirror, certificate and proxy settings.
func (s *Sandbox) Environment(network bool) []string {
	if network {
		return slices.Clone(s.online())
	}
	return slices.Clone(s.offline())
}

func (s *Sandbox) environment(network bool) []string {
	env := environment{"CI=true", "GIT_OPTIONAL_LOCKS=0", "LANG=C.UTF-8"}
	always, online := identityVariables+" "+toolchainVariables, networkFiles+" "+proxyVariables
	for _, tool := range s.host.Tools {
		v := tool.Variables
		always += " " + strings.Join(slices.Concat(v.Always, v.Toolchains), " ")
		online += " " + strings.Join(slices.Concat(v.Mirrors, v.Files, v.Proxies), " ")
	}
	switch runtime.GOOS {
	case "darwin":
		env.set("LANG", "en_US.UTF-8")
	case "windows":
		always += " " + windowsVariables
	}
	for _, entry := range s.host.Env {
		name, value, _ := strings.Cut(entry, "=")
		switch owner, isOptions := optionsOwner(s.host.Tools, name); {
		case sameName(name, "PATH"):
			env.set("PATH", absolutePaths(value))
		case listed(always, name):
			env.set(name, value)
		case network && isOptions:
			if options := networkOptions(value, owner); options != "" {
				env.set(name, options)
			}
		case network && listed(online, strings.ToUpper(name)):
			env.set(name, value)
		}
	}
	slices.Sort(env)
	return env
}

// absolutePaths drops the entries of a PATH that are repeated, or would be
// sought in the project.
func absolutePaths(path string) string {
	var dirs []string
	for _, dir := range filepath.SplitList(path) {
		if filepath.IsAbs(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}

func listed(names, name string) bool {
	for known := range strings.FieldsSeq(names) {
		if sameName(known, name) {
			return true
		}
	}
	return false
}

func sameName(a, b string) bool {
	return a == b || runtime.GOOS == "windows" && strings.EqualFold(a, b)
}

// An environment is a list of NAME=value. Of two with one name, the last counts.
type environment []string

func (e environment) get(name string) string { return environ.Get(e, name) }

func (e *environment) set(name, value string) {
	e.unset(name)
	*e = append(*e, name+"="+value)
}

func (e *environment) unset(name string) {
	*e = slices.DeleteFunc(*e, func(entry string) bool {
		known, _, _ := strings.Cut(entry, "=")
		return sameName(known, name)
	})
}
