package proxy

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/verify/internal/testenv"
	"example.com/verify/internal/toolneeds"
	"example.com/verify/verifiers"
)

// Each tool asks for something from a name that only the proxy can resolve, over
// plain HTTP and through a tunnel. The registry has nothing: being asked is the point.
func TestRealToolsGoThroughTheProxy(t *testing.T) {
	files := map[string]string{
		"settings.xml": "<settings><mirrors><mirror><id>m</id><mirrorOf>*</mirrorOf>" +
			"<url>URL</url></mirror></mirrors></settings>",
		"Cargo.toml": "[package]\nname='a'\nversion='0.1.0'\n[lib]\npath='a.rs'\n" +
			"[dependencies]\nb={version='1',registry='m'}",
		".cargo/config.toml": "[registries.m]\nindex='sparse+URL/'\n[net]\nretry=0",
	}
	for _, line := range []string{
		"curl -q URL/a",
		"git ls-remote URL/a.git",
		"npm view a --registry=URL --fetch-retries=0 --update-notifier=false --cache=npm",
		"go mod download a.example/b@v1.0.0",
		"pip download a --isolated --no-cache-dir --disable-pip-version-check --retries=0 " +
			"--trusted-host=registry.example --index-url=URL",
		"cargo fetch",
		"mvn -B -s settings.xml -gs settings.xml -Dmaven.repo.local=m2 a.example:b:1:c",
	} {
		for scheme, port := range map[string]int{"http": 80, "https": 443} {
			expand := strings.NewReplacer("URL", scheme+"://registry.example").Replace
			argv := strings.Fields(expand(line))
			t.Run(argv[0]+" "+scheme, func(t *testing.T) {
				testenv.NeedPrograms(t, argv[0])
				t.Parallel()
				var asked atomic.Bool
				registry := web(t, func(w http.ResponseWriter, r *http.Request) {
					asked.Store(true)
					http.NotFound(w, r)
				})
				w := newWorld(t, Config{Hosts: []string{"registry.example"}}, registry, public)
				cmd := exec.Command(argv[0], argv[1:]...)
				cmd.Dir = t.TempDir()
				for name, text := range files {
					name = filepath.Join(cmd.Dir, name)
					_ = os.MkdirAll(filepath.Dir(name), 0o755)
					if err := os.WriteFile(name, []byte(expand(text)), 0o644); err != nil {
						t.Fatal(err)
					}
				}
				cmd.Env = slices.Concat(os.Environ(), Env(w.addr), toolsEnv(w.addr),
					[]string{expand("GOPROXY=URL"), "GONOPROXY=none", "GOSUMDB=off", "GOMODCACHE=" + t.TempDir()})
				out, _ := cmd.CombinedOutput()
				want := Decision{Host: "registry.example", Port: port, Allowed: true, Reason: "listed"}
				if got := w.Close(); !slices.Contains(got, want) || scheme == "http" && !asked.Load() {
					t.Errorf("decisions %v, and it printed:\n%s", got, out)
				}
			})
		}
	}
}

// toolsEnv returns the variables by which the stacks point their tools at the proxy.
func toolsEnv(addr string) (env []string) {
	host, port, _ := net.SplitHostPort(addr)
	anywhere := func(string) bool { return true }
	values := map[string]string{}
	for _, tool := range verifiers.SandboxNeeds() {
		if tool.Adapt != nil {
			for _, v := range tool.Adapt(toolneeds.Sandbox{
				Getenv: func(string) string { return "" }, Install: func(_, _ string) string { return "" },
				ProxyHost: host, ProxyPort: port, MayWrite: anywhere,
			}) {
				values[v.Name] = strings.TrimSpace(values[v.Name] + " " + v.Value)
				env = append(env, v.Name+"="+values[v.Name])
			}
		}
	}
	return env
}
