package lsp

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	// maxMessageSize is far past the size of a file that package dsl reads.
	maxMessageSize = 64 << 20
	maxQueued      = 256
)

// A connection carries JSON-RPC messages, each after a Content-Length header.
type connection struct {
	// incoming holds the messages that have been read. It is closed once readErr is set.
	incoming chan []byte
	readErr  error
	out      io.Writer
	writeErr error
}

func connect(ctx context.Context, in io.Reader, out io.Writer) *connection {
	c := &connection{incoming: make(chan []byte, maxQueued), out: out}
	go c.readAll(ctx, bufio.NewReader(in))
	return c
}

func (c *connection) readAll(ctx context.Context, in *bufio.Reader) {
	defer close(c.incoming)
	for {
		var body []byte
		if body, c.readErr = readMessage(in); c.readErr != nil {
			return
		}
		select {
		case c.incoming <- body:
		case <-ctx.Done():
			return
		}
	}
}

// readMessage returns io.EOF if the input ends between two messages.
func readMessage(in *bufio.Reader) ([]byte, error) {
	if _, err := in.Peek(1); err != nil {
		return nil, err
	}
	header, _ := textproto.NewReader(in).ReadMIMEHeader() // All that matters is whether it has a length.
	size, err := strconv.Atoi(header.Get("Content-Length"))
	if err != nil || size < 0 {
		return nil, errors.New("a message has no Content-Length header; verify lsp is for an editor to start")
	}
	if size > maxMessageSize {
		return nil, fmt.Errorf("a message of %d bytes is past the limit of %d", size, maxMessageSize)
	}
	body := make([]byte, size)
	if n, _ := io.ReadFull(in, body); n < size {
		return nil, fmt.Errorf("the input ends after %d of a message's %d bytes", n, size)
	}
	return body, nil
}

// receive waits for a message. It returns nil for a reply, and for a malformed message, which it answers itself.
func (c *connection) receive(ctx context.Context) (*jsonrpc.Request, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case body, ok := <-c.incoming:
		if !ok {
			return nil, cmp.Or(c.readErr, ctx.Err())
		}
		return c.decode(body), nil
	}
}

func (c *connection) decode(body []byte) *jsonrpc.Request {
	message, err := jsonrpc.DecodeMessage(body)
	if err != nil {
		code := jsonrpc.CodeParseError
		if json.Valid(body) {
			code = jsonrpc.CodeInvalidRequest
		}
		// The library leaves out an id that is null, which this reply must have.
		c.write(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":"bad message"}}`, code))
	}
	request, _ := message.(*jsonrpc.Request)
	return request
}

func (c *connection) reply(id jsonrpc.ID, result any, err error) {
	response := &jsonrpc.Response{ID: id, Error: err}
	if err == nil {
		response.Result = c.marshal(result)
	}
	c.send(response)
}

func (c *connection) notify(method string, params any) {
	c.send(&jsonrpc.Request{Method: method, Params: c.marshal(params)})
}

// request calls a method once, and does not wait for the reply.
func (c *connection) request(method string, params any) {
	id, _ := jsonrpc.MakeID(method) // A string is always an id.
	c.send(&jsonrpc.Request{ID: id, Method: method, Params: c.marshal(params)})
}

func (c *connection) marshal(value any) json.RawMessage {
	data, err := json.Marshal(value)
	c.writeErr = cmp.Or(c.writeErr, err)
	return data
}

func (c *connection) send(message jsonrpc.Message) {
	body, err := jsonrpc.EncodeMessage(message)
	c.writeErr = cmp.Or(c.writeErr, err)
	c.write(body)
}

func (c *connection) write(body []byte) {
	if c.writeErr == nil {
		_, c.writeErr = fmt.Fprintf(c.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
}
