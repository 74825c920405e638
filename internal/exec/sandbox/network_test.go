//go:build linux

package sandbox

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"testing"

	"example.com/verify/dsl"
	"example.com/verify/internal/testenv"
	"example.com/verify/result"
)

func hosts(list ...string) option { return func(s *Spec) { s.Network.Hosts = list } }

func TestNetworkIsOffByDefault(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		address := listen(t, "tcp", "127.0.0.1:0")
		_, port, _ := net.SplitHostPort(address)
		hint := m.denies("$PLAY dial tcp " + address).hint
		contains(t, m.passes("$PLAY dial tcp "+address, online).output, "hello")
		contains(t, m.passes("$PLAY dial tcp localhost:"+port, hosts("localhost:"+port)).output, "hello")
		o := m.passes("$PLAY serve tcp 127.0.0.1:0", loopback)
		if slices.Contains(o.Sandbox.Unenforced, "network") != (m.level == landlock) {
			t.Errorf("unenforced = %q", o.Sandbox.Unenforced)
		}
		if m.level == landlock {
			contains(t, hint, "`loopback = true`")
			return
		}
		contains(t, hint, `network = ["localhost:`+port+`"]`)
		m.passes("$PLAY serve tcp 127.0.0.1:80")
		m.denies("$PLAY dial tcp "+listen(t, "tcp", "127.0.0.1:0"), hosts("localhost:"+port))
	})
}

func TestAHiddenTryAtTheNetworkIsNamed(t *testing.T) {
	eachLevel(t, []result.Level{namespaces}, func(t *testing.T, m *machine) {
		resolver, err := net.ListenPacket("udp", "127.0.0.1:0")
		must(t, err)
		defer resolver.Close()
		tries := []string{"send " + resolver.LocalAddr().String()}
		addresses, err := net.InterfaceAddrs()
		must(t, err)
		for _, address := range addresses {
			// The sandbox has no route to this machine's other addresses. fd00::1 is its own.
			if own, ok := address.(*net.IPNet); ok && own.IP.IsGlobalUnicast() && own.IP.String() != "fd00::1" {
				tries = append(tries, "dial tcp "+listen(t, "tcp", net.JoinHostPort(own.IP.String(), "0")))
			}
		}
		for _, try := range tries {
			contains(t, m.run("$PLAY "+try+" 2>/dev/null; exit 1").hint, "tried the network", "`network = true`")
			lacks(t, m.run("$PLAY serve tcp localhost:0; exit 1").hint, "network")
		}
	})
}

func TestProxy(t *testing.T) {
	testenv.NeedPrograms(t, "curl")
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		server := httptest.NewServer(
			http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 1<<20)) }),
		)
		defer server.Close()
		curl, listed := "curl -fsS --noproxy '' -o /dev/null "+server.URL, hosts(server.Listener.Addr().String())
		if o := m.passes(curl, listed); len(o.Connections) != 1 || !o.Connections[0].Allowed {
			t.Errorf("connections = %+v", o.Connections)
		}
		if o := m.denies(curl, hosts("registry.example")); len(o.Connections) != 1 || o.Connections[0].Allowed {
			t.Errorf("connections = %+v", o.Connections)
		}
		o := m.run(curl+"; sleep 30", listed, limits(dsl.Limits{Egress: 100 << 10}))
		if o.Breach != "limits.egress (100 KiB)" || o.Stopped {
			t.Errorf("exit = %+v", o.Exit)
		}

		m.env = append(m.env, "HTTPS_PROXY=http://upstream.example", "ALL_PROXY=http://upstream.example")
		o = m.passes("env", listed, func(s *Spec) { s.Env = []string{"NO_PROXY=own", "JAVA_TOOL_OPTIONS=-Down"} })
		contains(t, o.output, "HTTPS_PROXY=http://127.0.0.1:", "NO_PROXY=own\n", "-Dhttps.proxyHost", " -Down\n")
		lacks(t, o.output, "upstream.example")
	})
}

func TestUnixSockets(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		dir, err := os.MkdirTemp("", "socket")
		must(t, err)
		defer os.RemoveAll(dir)
		path := listen(t, "unix", dir+"/host")
		m.denies("$PLAY dial unix " + path)
		o := m.passes("$PLAY dial unix "+path, func(s *Spec) { s.Sockets = []string{path} })
		if !slices.Contains(o.Sandbox.Unenforced, "sockets") {
			t.Errorf("unenforced = %q", o.Sandbox.Unenforced)
		}
		if landlockABI() >= abiUnixSockets {
			contains(t, m.denies("$PLAY dial unix "+path).hint, "`sockets = ")
			m.passes("$PLAY serve unix $TMPDIR/own")
			m.denies("$PLAY dial unix "+path, reads(dir))
			m.denies("$PLAY dial unix "+listen(t, "unix", "@"+dir), online)
		}
	})
}

func TestLandlockOfUbuntu2404(t *testing.T) {
	t.Parallel()
	m := newMachine(t, landlock)
	m.abi = 4
	contains(t, m.denies("$PLAY serve unix $TMPDIR/own").hint, "`loopback = true`")
	m.denies("cat " + m.write(m.home+"/notes", "secret"))
	m.passes("mkdir a b; touch a/f; $PLAY rename a/f b/f")
	o := m.passes("$PLAY serve unix $TMPDIR/own", loopback)
	if want := []string{
		"git",
		"hide",
		"network",
		"signals",
		"sockets",
		"staging",
	}; !slices.Equal(
		o.Sandbox.Unenforced,
		want,
	) {
		t.Errorf("unenforced = %q, want %q", o.Sandbox.Unenforced, want)
	}
}
