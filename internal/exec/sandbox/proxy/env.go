package proxy

import "example.com/verify/internal/toolneeds"

// Env returns the usual variables that point a command's tools at the proxy on addr,
// which is host:port. A tool that ignores them is told by its [toolneeds.Tool.Adapt].
func Env(addr string) []string {
	env := []string{"NO_PROXY=" + toolneeds.NoProxy, "no_proxy=" + toolneeds.NoProxy}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		env = append(env, name+"=http://"+addr)
	}
	return env
}
