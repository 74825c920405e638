package proxy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// public is set aside for documentation. Like every address here, it is never really dialled.
const public = "203.0.113.7"

// A world is a proxy whose every name resolves to answers, and whose every connection ends at one server of the test's.
type world struct {
	*Proxy
	addr           string
	mu             sync.Mutex
	asked, dialled []string
}

func newWorld(t *testing.T, config Config, server net.Listener, answers ...string) *world {
	w := &world{}
	note := func(list *[]string, s string) {
		w.mu.Lock()
		defer w.mu.Unlock()
		*list = append(*list, s)
	}
	config.Resolve = func(_ context.Context, name string) (found []netip.Addr, err error) {
		note(&w.asked, name)
		for _, answer := range answers {
			found = append(found, netip.MustParseAddr(answer))
		}
		if found == nil {
			err = errors.New("no such host")
		}
		return found, err
	}
	config.Dial = func(_ context.Context, _, address string) (net.Conn, error) {
		note(&w.dialled, address)
		return net.Dial("tcp", server.Addr().String())
	}
	l := listen(t)
	w.Proxy, w.addr = New(config), l.Addr().String()
	w.Serve(l)
	t.Cleanup(func() { w.Close() })
	return w
}

func (w *world) history() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return fmt.Sprint(w.asked, w.dialled)
}

func listen(t *testing.T) net.Listener {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return l
}

// counter is a server that reads to the end, and only then says how much that was.
func counter(t *testing.T) net.Listener {
	l := listen(t)
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			go func() {
				defer conn.Close()
				n, _ := io.Copy(io.Discard, conn)
				fmt.Fprintf(conn, "got %d", n)
			}()
		}
	}()
	return l
}

func web(t *testing.T, handler http.HandlerFunc) net.Listener {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener
}

// exchange sends text, half closes, and returns all that comes back.
func exchange(t *testing.T, addr, text string) string {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, text)
	_ = closeWrite(conn)
	answer, _ := io.ReadAll(conn)
	return string(answer)
}

func (w *world) connect(t *testing.T, to string) string {
	return exchange(t, w.addr, "CONNECT "+to+" HTTP/1.1\r\nHost: x\r\n\r\nearly")
}

func (w *world) get(address string) (string, error) {
	transport := &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: w.addr})}
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport}).Get(address)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(body)), err
}

func TestOnlyListedHostsAreLookedUpAndReached(t *testing.T) {
	hosts := []string{
		"Repo.Example",
		"*.cdn.example",
		"db.example:5432",
		"bücher.example",
		"[2001:db8::1]:8443",
		"*",
		"",
	}
	for to, status := range map[string]int{
		"repo.example:443": 200, "REPO.example.:80": 200, "a.b.cdn.example:443": 200, "db.example:5432": 200,
		"xn--bcher-kva.example:443": 200, "[2001:DB8:0::1]:8443": 200,
		"repo.example:22": 403, "db.example:443": 403, "cdn.example:443": 403,
		"notcdn.example:443": 403, "a.repo.example:443": 403,
		"repo.example.other.example:443": 403, public + ":443": 403, "localhost:443": 403,
		"2130706433:443": 400, "0x7f.1:443": 400, "repo.example:0": 400, "repo.example:65979": 400,
		".cdn.example:443": 400, "a$b.cdn.example:443": 400,
	} {
		w := newWorld(t, Config{Hosts: hosts}, counter(t), public)
		got := w.connect(t, to)
		if !strings.HasPrefix(got, fmt.Sprint("HTTP/1.1 ", status)) ||
			strings.HasSuffix(got, "got 5") != (status == 200) ||
			(w.history() == "[] []") == (status == 200) {
			t.Errorf("%s: want %d, got %q after %s", to, status, got, w.history())
		}
	}
}

func TestAPrivateAddressMustBeListedItself(t *testing.T) {
	for _, address := range []string{
		"10.1.2.3", "172.16.0.9", "192.168.1.9", "127.0.0.9", "169.254.7.7", "100.64.0.9", "0.0.0.0", "224.0.0.9",
		"::1", "::", "fd00::9", "fe80::9%eth0", "::ffff:10.1.2.3", "::10.1.2.3", "64:ff9b::10.1.2.3", "2002:a01:203::",
	} {
		w := newWorld(t, Config{Hosts: []string{"repo.example"}}, counter(t), address)
		tunnel := w.connect(t, "repo.example:443")
		plain, _ := w.get("http://repo.example/")
		decisions := w.Close()
		if !strings.Contains(tunnel, " 403 ") || !strings.HasPrefix(plain, "403") ||
			!strings.HasSuffix(w.history(), " []") ||
			len(decisions) != 2 {
			t.Fatalf("%s: got %q and %q after %s", address, tunnel, plain, w.history())
		}
		w = newWorld(t, Config{Hosts: []string{"repo.example", decisions[1].Entry()}}, counter(t), address)
		if got := w.connect(t, "repo.example:443"); !strings.HasSuffix(got, "got 5") {
			t.Errorf("%s: with %q listed, got %q", address, decisions[1].Entry(), got)
		}
	}
}

func TestPlainHTTPGoesToTheAddressThatWasJudged(t *testing.T) {
	server := web(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/away" {
			http.Redirect(w, r, "http://other.example/", http.StatusFound)
		}
		fmt.Fprint(w, r.Host, r.RequestURI)
	})
	w := newWorld(t, Config{Hosts: []string{"repo.example"}}, server, "10.1.2.3", public)
	got, err := w.get("http://repo.example/@a%2fb?x;y")
	if got != "200 repo.example/@a%2fb?x;y" || w.history() != "[repo.example] ["+public+":80]" {
		t.Errorf("got %q, %v, after %s", got, err, w.history())
	}
	got, err = w.get("http://repo.example/away")
	if !strings.HasPrefix(got, "403") || !strings.Contains(got, `add "other.example"`) {
		t.Errorf("a redirect gave %q, %v", got, err)
	}
}

func TestAnUpstreamProxyIsHonoured(t *testing.T) {
	upstream := web(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic dTpwQA==" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\nvia ", r.RequestURI)
		_ = closeWrite(conn)
		_, _ = io.Copy(io.Discard, conn)
	})
	const address = "http://u:" + "p%40@gate.example:3128"
	config := Config{
		Hosts: []string{"*.example"},
		Env:   []string{"https_proxy=" + address, "HTTP_PROXY=" + address, "NO_PROXY=near.example"},
	}
	w := newWorld(t, config, upstream)
	plain, _ := w.get("http://repo.example/a")
	got := w.connect(t, "repo.example:443")
	if !strings.HasSuffix(got, "via repo.example:443") || plain != "200 via http://repo.example/a" {
		t.Errorf("got %q and %q", got, plain)
	}
	got = w.connect(t, "near.example:443") + w.connect(t, "other.test:443")
	if !strings.Contains(got, "no such host") ||
		!strings.Contains(got, " 403 ") ||
		!strings.HasSuffix(w.history(), "[gate.example:3128 gate.example:3128]") {
		t.Errorf("got %q after %s", got, w.history())
	}
	config.Env = []string{"HTTPS_PROXY=http://u:" + "wrong@gate.example"}
	got = newWorld(t, config, upstream).connect(t, "repo.example:443")
	if !strings.Contains(got, "407") || strings.Contains(got, "wrong") {
		t.Errorf("with a wrong password, got %q", got)
	}
}

func TestEgressCountsBothWays(t *testing.T) {
	server := web(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strings.Repeat("x", 6000)) })
	var breaches atomic.Int32
	w := newWorld(
		t,
		Config{Hosts: []string{"repo.example"}, Egress: 10000, OnBreach: func() { breaches.Add(1) }},
		server,
		public,
	)
	if got, err := w.get("http://repo.example/"); len(got) != 6004 || breaches.Load() != 0 {
		t.Fatalf("within the limit: %d bytes, %v", len(got), err)
	}
	for range 2 {
		got, _ := w.get("http://repo.example/" + strings.Repeat("y", 5000))
		if strings.HasPrefix(got, "200") || breaches.Load() != 1 {
			t.Errorf("past the limit: %.20q, %d breaches", got, breaches.Load())
		}
	}
}

func TestForwardHalfCloses(t *testing.T) {
	w := newWorld(
		t,
		Config{Hosts: []string{"localhost:5432", "[::1]:6379", "127.0.0.1:5432", "db.example:1"}},
		counter(t),
	)
	if got := w.LocalPorts(); !slices.Equal(got, []int{5432, 6379}) {
		t.Errorf("local ports: %v", got)
	}
	for port, want := range map[int]string{5432: "got 5", 22: ""} {
		l := listen(t)
		w.Forward(l, port)
		if got := exchange(t, l.Addr().String(), "hello"); got != want {
			t.Errorf("port %d: got %q, want %q", port, got, want)
		}
	}
	if w.history() != "[] [127.0.0.1:5432]" {
		t.Error(w.history())
	}
}

func TestCloseEndsEverythingAndBoundsItsAccount(t *testing.T) {
	w := newWorld(t, Config{Hosts: []string{"z.example"}}, counter(t), public)
	for i := range 2*maxDecisions + 10 {
		w.connect(t, fmt.Sprintf("h%03d.example:8080", i/2))
	}
	conn, err := net.Dial("tcp", w.addr)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprint(conn, "CONNECT z.example:443 HTTP/1.1\r\nHost: x\r\n\r\n")
	tunnel := bufio.NewReader(conn)
	_, _ = tunnel.ReadString('\n')

	got := w.Close()
	_, _ = io.Copy(io.Discard, tunnel) // It would hang if the tunnel stayed open.
	if len(got) != maxDecisions+1 || got[1].Entry() != "h001.example:8080" || got[1].Allowed ||
		!got[maxDecisions].Allowed {
		t.Errorf("got %v", got)
	}
}
