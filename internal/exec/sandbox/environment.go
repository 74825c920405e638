package sandbox

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/verify/internal/environ"
)

// The caller's variables that commands are given. None may select or skip tests.
const (
	identityVariables = "HOME USER LOGNAME"
	// toolchainFolders name a folder that holds a toolchain, which is then shown.
	toolchainFolders = `JAVA_HOME GRAALVM_HOME MAVEN_HOME M2_HOME GRADLE_HOME GOROOT RUSTUP_HOME PYENV_ROOT VIRTUAL_ENV
		CONDA_PREFIX UV_PYTHON_INSTALL_DIR NVM_DIR FNM_DIR VOLTA_HOME SDKMAN_DIR ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR
		RBENV_ROOT GEM_HOME DOTNET_ROOT ANDROID_HOME ANDROID_SDK_ROOT DEVELOPER_DIR SDKROOT`
	toolchainVariables = `GOPATH GOMODCACHE GOTOOLCHAIN CARGO_HOME RUSTUP_TOOLCHAIN PYENV_VERSION RBENV_VERSION GEM_PATH
		LD_LIBRARY_PATH PKG_CONFIG_PATH`
	// windowsVariables are those without which programs there do not start.
	windowsVariables = `SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERPROFILE USERNAME HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA
		PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 NUMBER_OF_PROCESSORS PROCESSOR_ARCHITECTURE OS`

	// networkFiles name a file or folder that fetching needs, which is then shown.
	networkFiles = `SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO
		CARGO_HTTP_CAINFO PIP_CERT PIP_CONFIG_FILE PIP_FIND_LINKS NPM_CONFIG_CAFILE NPM_CONFIG_USERCONFIG`
	proxyVariables  = "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY NPM_CONFIG_PROXY NPM_CONFIG_HTTPS_PROXY NPM_CONFIG_NOPROXY CARGO_HTTP_PROXY"
	mirrorVariables = `GOPROXY GOSUMDB GONOSUMDB GONOPROXY GOPRIVATE GOINSECURE NPM_CONFIG_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER
		COREPACK_NPM_REGISTRY PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_NO_INDEX PIP_TRUSTED_HOST PIP_DEFAULT_TIMEOUT PIP_TIMEOUT PIP_RETRIES
		PIP_DISABLE_PIP_VERSION_CHECK UV_INDEX UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL UV_NATIVE_TLS RUSTUP_DIST_SERVER MVNW_REPOURL`
	// javaVariables are passed with only their settings for proxies and trust.
	javaVariables = "JAVA_TOOL_OPTIONS MAVEN_OPTS GRADLE_OPTS"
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
	env := environment{"CI=true", "GIT_OPTIONAL_LOCKS=0", "LANG=C.UTF-8", "NO_COLOR=1", "TERM=dumb"}
	always := identityVariables + " " + toolchainFolders + " " + toolchainVariables
	switch runtime.GOOS {
	case "darwin":
		env.set("LANG", "en_US.UTF-8")
	case "windows":
		always += " " + windowsVariables
	}
	for _, entry := range s.host.Env {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case sameName(name, "PATH"):
			env.set("PATH", absolutePaths(value))
		case listed(always, name):
			env.set(name, value)
		case network && listed(javaVariables, name):
			if options := javaNetworkOptions(value); options != "" {
				env.set(name, options)
			}
		case network && listed(networkFiles+" "+proxyVariables+" "+mirrorVariables, strings.ToUpper(name)):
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

func javaNetworkOptions(options string) string {
	kept := slices.DeleteFunc(strings.Fields(options), func(option string) bool {
		return !strings.HasPrefix(option, "-Dhttp") && !strings.HasPrefix(option, "-Djavax.net.ssl.")
	})
	return strings.Join(kept, " ")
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
