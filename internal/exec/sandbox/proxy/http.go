package proxy

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
)

func (p *Proxy) handle(w http.ResponseWriter, r *http.Request) {
	tunnel := r.Method == http.MethodConnect
	if !tunnel && r.URL.Scheme != "http" {
		http.Error(w, "verify: this is a proxy: send CONNECT, or a request for an http:// URL", http.StatusBadRequest)
		return
	}
	port := "80"
	if tunnel {
		port = "443"
	}
	to, err := parseTarget(r.URL.Hostname(), cmp.Or(r.URL.Port(), port))
	switch {
	case err != nil:
		http.Error(w, "verify: "+err.Error(), http.StatusBadRequest)
	case tunnel:
		p.tunnel(w, to)
	default:
		p.relay(w, r, to)
	}
}

func (p *Proxy) tunnel(w http.ResponseWriter, to target) {
	// Not the request's context, which ends when the client half closes.
	server, err := p.open(p.ctx, to)
	if err != nil {
		fail(w, err)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err == nil {
		early := io.LimitReader(buffered, int64(buffered.Reader.Buffered()))
		p.join(client, io.MultiReader(early, client), server)
	}
}

type routeKey struct{}

// relay passes on one plain request. A redirect goes back to the client, so each hop is judged.
func (p *Proxy) relay(w http.ResponseWriter, r *http.Request, to target) {
	via, err := p.route(r.Context(), "http", to)
	if err != nil {
		fail(w, err)
		return
	}
	relay := httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Host, r.Out.URL.RawQuery = to.String(), r.In.URL.RawQuery
			r.Out.Host = to.authority(80)
		},
		Transport:     p.transport,
		FlushInterval: -1,
		ErrorLog:      silent(),
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, err error) { fail(w, err) },
	}
	w.Header()["Content-Type"] = nil // The server's answer is not ours to guess at.
	relay.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), routeKey{}, via)))
}

// newTransport returns a transport that goes only where a request's route says.
func (p *Proxy) newTransport() *http.Transport {
	routeOf := func(ctx context.Context) route {
		via, _ := ctx.Value(routeKey{}).(route)
		return via
	}
	return &http.Transport{
		Proxy: func(r *http.Request) (*url.URL, error) { return routeOf(r.Context()).upstream, nil },
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			if via := routeOf(ctx); via.upstream == nil {
				return p.dialFirst(ctx, via.addresses)
			}
			return p.dial(ctx, address)
		},
		DisableCompression:  true,
		MaxIdleConns:        64,
		MaxIdleConnsPerHost: 16,
	}
}

func fail(w http.ResponseWriter, err error) {
	status := http.StatusBadGateway
	if errors.As(err, new(refusalError)) {
		status = http.StatusForbidden
	}
	http.Error(w, "verify: "+err.Error(), status)
}
