package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// UpstreamFrom reads the proxy that the caller's own tools would use.
func UpstreamFrom(env []string) func(*url.URL) (*url.URL, error) {
	values := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = value
	}
	get := func(name string) string { return cmp.Or(values[name], values[strings.ToLower(name)]) }
	config := httpproxy.Config{
		HTTPProxy:  cmp.Or(get("HTTP_PROXY"), get("ALL_PROXY")),
		HTTPSProxy: cmp.Or(get("HTTPS_PROXY"), get("ALL_PROXY")),
		NoProxy:    get("NO_PROXY"),
	}
	return config.ProxyFunc()
}

// dialThrough asks the upstream proxy for a tunnel. The command reads its errors, so they hold no credentials.
func (p *Proxy) dialThrough(ctx context.Context, upstream *url.URL, to target) (net.Conn, error) {
	port, known := map[string]string{"http": "80", "https": "443"}[upstream.Scheme]
	if !known {
		const advice = "name an http or https proxy in HTTPS_PROXY"
		return nil, fmt.Errorf("upstream proxy: %s is not supported: %s", upstream.Scheme, advice)
	}
	conn, err := p.dial(ctx, net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), port)))
	if err != nil {
		return nil, fmt.Errorf("upstream proxy: %w", err)
	}
	if upstream.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: upstream.Hostname()})
	}
	ctx, cancel := context.WithTimeout(ctx, 4*dialTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := connect(conn, to, upstream.User); err != nil {
		conn.Close()
		return nil, fmt.Errorf("upstream proxy: %w", err)
	}
	return conn, nil
}

func connect(conn net.Conn, to target, user *url.Userinfo) error {
	request := &http.Request{
		Method: http.MethodConnect, URL: &url.URL{Opaque: to.String()}, Host: to.String(), Header: http.Header{},
	}
	if user != nil {
		password, _ := user.Password()
		credentials := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		request.Header.Set("Proxy-Authorization", "Basic "+credentials)
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	header := bufio.NewReader(byteReader{io.LimitReader(conn, 64<<10)})
	response, err := http.ReadResponse(header, request) //nolint:bodyclose // The body is the tunnel.
	if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("CONNECT %s: %d %s", to, response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}

// A byteReader keeps a buffer from reading past the header, into what a server that speaks first has sent.
type byteReader struct{ io.Reader }

func (r byteReader) Read(b []byte) (int, error) { return r.Reader.Read(b[:min(len(b), 1)]) }
