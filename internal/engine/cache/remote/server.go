package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/sandbox/proxy"
	"example.com/verify/internal/show"
)

const (
	maxHeaderSize = 64 << 10
	maxCauseWidth = 200
)

// A server holds files by name. Its errors continue the sentence "the shared cache ...".
type server struct {
	url, token string
	client     *http.Client
}

func newServer(opts Options) *server {
	proxyFor := proxy.UpstreamFrom(opts.Env)
	return &server{url: opts.URL, token: strings.TrimSpace(opts.Token), client: &http.Client{
		Transport: &http.Transport{
			Proxy:               func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) },
			MaxIdleConnsPerHost: maxRequests, MaxResponseHeaderBytes: maxHeaderSize, DisableCompression: true,
		},
		// The token is for this address alone, and a PUT that is redirected may turn into a GET.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// get returns nil for a file that the server lacks.
func (s *server) get(ctx context.Context, file string) ([]byte, error) {
	response, err := s.do(ctx, http.MethodGet, file, nil)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		discard(response)
		return nil, nil
	}
	if response.StatusCode != http.StatusOK {
		return nil, refusal(response.StatusCode)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxFileSize+1))
	if err != nil {
		return nil, unreachableError{err}
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("gave an entry of more than %d MiB", maxFileSize>>20)
	}
	return data, nil
}

func (s *server) put(ctx context.Context, file string, data []byte) error {
	response, err := s.do(ctx, http.MethodPut, file, data)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return refusal(response.StatusCode)
	}
	discard(response)
	return nil
}

func (s *server) do(ctx context.Context, method, file string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.url+"/"+file, bytes.NewReader(body))
	if err != nil {
		return nil, unreachableError{err}
	}
	if user, password, isPair := strings.Cut(s.token, ":"); isPair {
		request.SetBasicAuth(user, password)
	} else if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return nil, unreachableError{err}
	}
	return response, nil
}

// discard reads a short body to its end, so that the connection can be used again.
func discard(response *http.Response) { _, _ = io.CopyN(io.Discard, response.Body, maxHeaderSize) }

func refusal(status int) error {
	hint := ""
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		hint = " (check " + dsl.CacheTokenVariable + ")"
	case status == http.StatusRequestEntityTooLarge:
		hint = fmt.Sprintf(" (let it accept %d MiB)", maxFileSize>>20)
	case status/100 == 3:
		hint = " (give the final address in url)"
	}
	return fmt.Errorf("answered %d %s%s", status, http.StatusText(status), hint)
}

// An unreachableError means that no whole answer came.
type unreachableError struct{ cause error }

func (e unreachableError) Error() string {
	if errors.Is(e.cause, context.DeadlineExceeded) {
		return "was too slow"
	}
	// These name the file and the local port, which would give each request a note of its own.
	cause := e.cause
	if wrapper, ok := errors.AsType[*url.Error](cause); ok {
		cause = wrapper.Err
	}
	if wrapper, ok := errors.AsType[*net.OpError](cause); ok {
		cause = wrapper.Err
	}
	return "could not be reached (" + show.Clip(show.Line(cause.Error()), maxCauseWidth) + ")"
}
