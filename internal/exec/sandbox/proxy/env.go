package proxy

import (
	"net"
	"strings"
)

// Env returns the variables that point a command's tools at the proxy on addr,
// which is host:port. Loopback stays direct, for the servers that tests start.
//
// One of them is JAVA_TOOL_OPTIONS. If the command has its own, join the two with a space.
func Env(addr string) []string {
	var env []string
	for _, name := range []string{
		"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy",
		// These tools prefer a proxy in their own settings to the variables above.
		"npm_config_proxy", "npm_config_https_proxy", "CARGO_HTTP_PROXY",
	} {
		env = append(env, name+"=http://"+addr)
	}
	for _, name := range []string{"NO_PROXY", "no_proxy", "npm_config_noproxy"} {
		env = append(env, name+"=localhost,127.0.0.1,::1")
	}
	host, port, _ := net.SplitHostPort(addr)
	java := []string{
		"-Dhttp.proxyHost=" + host, "-Dhttp.proxyPort=" + port,
		"-Dhttps.proxyHost=" + host, "-Dhttps.proxyPort=" + port,
		"-Dhttp.nonProxyHosts=localhost|127.*|[::1]",
		// From Maven 3.9 the resolver ignores those unless told: https://github.com/apache/maven/issues/9260
		"-Daether.connector.http.useSystemProperties=true",
		"-Daether.transport.apache.useSystemProperties=true",
	}
	return append(env, "NODE_USE_ENV_PROXY=1", "JAVA_TOOL_OPTIONS="+strings.Join(java, " "))
}
