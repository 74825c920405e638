package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"

	"github.com/sourcegraph/conc"
)

var errEgress = errors.New("the command is past limits.egress")

// dial opens a connection that counts against the egress limit, and ends with the proxy.
func (p *Proxy) dial(ctx context.Context, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := p.config.Dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(p.ctx, func() { conn.Close() })
	return &meteredConn{trackedConn{conn, func() { stop() }}, p}, nil
}

// spend counts n bytes, before they are passed on.
func (p *Proxy) spend(n int) error {
	if p.config.Egress <= 0 || p.used.Add(int64(n)) <= p.config.Egress {
		return nil
	}
	// The caller hears first, so that it never takes the command's failure for the command's own.
	p.breach.Do(func() {
		if p.config.OnBreach != nil {
			p.config.OnBreach()
		}
		p.cancel()
	})
	return errEgress
}

type meteredConn struct {
	trackedConn
	proxy *Proxy
}

func (c *meteredConn) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	if err := c.proxy.spend(n); err != nil {
		return 0, err
	}
	return n, err
}

func (c *meteredConn) Write(b []byte) (int, error) {
	if err := c.proxy.spend(len(b)); err != nil {
		return 0, err
	}
	return c.Conn.Write(b)
}

// A trackedConn says when it is closed, and can still be half closed.
type trackedConn struct {
	net.Conn
	closed func()
}

func (c *trackedConn) Close() error {
	c.closed()
	return c.Conn.Close()
}

func (c *trackedConn) CloseWrite() error { return closeWrite(c.Conn) }

func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}

// join copies both ways until both sides have finished, or either fails.
// fromClient is the client, after whatever has been read ahead of it.
func (p *Proxy) join(client net.Conn, fromClient io.Reader, server net.Conn) {
	abort := func() {
		client.Close()
		server.Close()
	}
	defer abort()
	defer context.AfterFunc(p.ctx, abort)()
	var pumps conc.WaitGroup
	pumps.Go(func() {
		// After a failed write the server's last words may still be on their way.
		_, _ = io.Copy(server, fromClient)
		_ = closeWrite(server)
	})
	if _, err := io.Copy(client, server); err != nil || closeWrite(client) != nil {
		abort()
	}
	pumps.Wait()
}

// maxConnections bounds what a command can make us hold, on one listener. More wait their turn.
const maxConnections = 1024

// A limitedListener is netutil.LimitListener, but for connections that can be half closed.
type limitedListener struct {
	net.Listener
	slots chan struct{}
}

func limit(l net.Listener) net.Listener {
	return &limitedListener{l, make(chan struct{}, maxConnections)}
}

func (l *limitedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	l.slots <- struct{}{}
	return &trackedConn{conn, sync.OnceFunc(func() { <-l.slots })}, nil
}
