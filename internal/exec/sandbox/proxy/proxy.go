// Package proxy is the only way out for a command whose `network` is a list.
//
// Start at [New]. A [Proxy] serves HTTP clients, which [Env] points at it, and
// forwards the listed local ports as plain TCP. It decides by host and port alone:
// it does not look inside TLS, and a listed host can be sent anything. Making the
// listeners, and closing every other way out, are left to the sandbox.
package proxy

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"sync/atomic"
	"time"
)

// Config says what a Proxy lets through.
type Config struct {
	// Hosts are names, *.suffixes or addresses, each with an optional port. Without
	// one, an entry stands for ports 80 and 443. One that is malformed allows nothing.
	Hosts []string
	// Egress bounds the bytes sent and received, over all connections. Zero is no bound.
	Egress int64
	// OnBreach is called once, when Egress is passed. It must not wait for [Proxy.Close].
	OnBreach func()
	// Env is the caller's environment, which may name an upstream proxy.
	Env []string
	// Resolve and Dial reach the host's network. Nil means the system's.
	Resolve func(ctx context.Context, name string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

// A Proxy serves one command.
type Proxy struct {
	config    Config
	list      allowlist
	upstream  func(*url.URL) (*url.URL, error)
	transport *http.Transport
	decisions decisionLog

	// ctx ends at Close, or at a breach, and every listener and connection with it.
	ctx    context.Context
	cancel context.CancelFunc
	used   atomic.Int64
	breach sync.Once

	mu        sync.Mutex
	listeners []net.Listener
}

// New returns a Proxy with no listener yet.
func New(config Config) *Proxy {
	if config.Resolve == nil {
		config.Resolve = func(ctx context.Context, name string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", name)
		}
	}
	if config.Dial == nil {
		config.Dial = new(net.Dialer).DialContext
	}
	p := &Proxy{config: config, list: parseAllowlist(config.Hosts), upstream: UpstreamFrom(config.Env)}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.transport = p.newTransport()
	return p
}

// Serve answers CONNECT and plain HTTP requests on l until Close. It returns at once.
func (p *Proxy) Serve(l net.Listener) {
	server := &http.Server{
		Handler:           http.HandlerFunc(p.handle),
		ReadHeaderTimeout: time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          silent(),
		BaseContext:       func(net.Listener) context.Context { return p.ctx },
	}
	context.AfterFunc(p.ctx, func() { server.Close() })
	l = p.adopt(l)
	go server.Serve(l) //nolint:errcheck // It ends when its listener does.
}

// LocalPorts returns the listed ports of localhost, 127.0.0.1 and [::1], sorted.
func (p *Proxy) LocalPorts() []int { return p.list.localPorts() }

// Forward joins each connection on l to that port of the host, if it is listed,
// until Close. It returns at once.
func (p *Proxy) Forward(l net.Listener, port int) {
	l = p.adopt(l)
	go func() {
		for {
			client, err := l.Accept()
			if err != nil {
				return
			}
			go p.forward(client, target{host: localhost, port: port})
		}
	}()
}

func (p *Proxy) forward(client net.Conn, to target) {
	defer client.Close()
	if server, err := p.open(p.ctx, to); err == nil {
		p.join(client, client, server)
	}
}

// Close ends every listener and connection. It returns what was decided, sorted
// and without repeats: at most 100 refusals, and as many of the rest.
func (p *Proxy) Close() []Decision {
	p.cancel()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.listeners {
		l.Close()
	}
	p.transport.CloseIdleConnections()
	return p.decisions.sorted()
}

// adopt makes l the proxy's to close, and bounds its connections.
func (p *Proxy) adopt(l net.Listener) net.Listener {
	l = limit(l)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.listeners = append(p.listeners, l)
	context.AfterFunc(p.ctx, func() { l.Close() })
	return l
}

// silent keeps net/http from writing to our stderr about a client's faults.
func silent() *log.Logger { return log.New(io.Discard, "", 0) }
