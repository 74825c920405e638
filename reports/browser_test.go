//go:build unix

package reports_test

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"example.com/verify/internal/testenv"
)

// A browser is one tab of a headless Chromium, driven over a pipe with the DevTools protocol.
type browser struct {
	requests *os.File
	replies  *os.File
	reader   *bufio.Reader
	session  string
	calls    int
	// loaded says that the page has loaded, and fetched lists the addresses that it asked for.
	loaded  bool
	fetched []string
}

// params are the arguments of a call of the protocol, which has hundreds of shapes.
type params map[string]any

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startBrowser(t *testing.T) *browser {
	if testing.Short() {
		t.Skip("it needs a browser")
	}
	testenv.NeedPrograms(t, "chromium")
	cmd := exec.Command("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--hide-scrollbars",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir())
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // it refuses to start as root otherwise
	}
	theirRequests, requests, err := os.Pipe()
	check(t, err)
	replies, theirReplies, err := os.Pipe()
	check(t, err)
	cmd.ExtraFiles = []*os.File{theirRequests, theirReplies}
	check(t, cmd.Start())
	theirRequests.Close()
	theirReplies.Close()
	b := &browser{requests: requests, replies: replies, reader: bufio.NewReader(replies)}
	t.Cleanup(func() {
		requests.Close() // which ends it
		defer time.AfterFunc(30*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
		replies.Close()
	})
	var tab struct{ TargetID, SessionID string }
	b.call(t, "Target.createTarget", params{"url": "about:blank"}, &tab)
	b.call(t, "Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	b.call(t, "Page.enable", nil, nil)
	b.call(t, "Network.enable", nil, nil)
	return b
}

func (b *browser) call(t *testing.T, method string, args params, result any) {
	t.Helper()
	b.calls++
	request := params{"id": b.calls, "method": method, "params": args}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	text, err := json.Marshal(request)
	check(t, err)
	_, err = b.requests.Write(append(text, 0))
	check(t, err)
	for replied := false; !replied; {
		replied = b.receive(t, result)
	}
}

// receive reads one message, and reports whether it is the reply to the last call.
func (b *browser) receive(t *testing.T, result any) bool {
	t.Helper()
	var message struct {
		ID     int
		Method string
		Params struct{ Request struct{ URL string } }
		Result json.RawMessage
		Error  *struct{ Message string }
	}
	check(t, b.replies.SetReadDeadline(time.Now().Add(2*time.Minute)))
	text, err := b.reader.ReadBytes(0)
	check(t, err)
	check(t, json.Unmarshal(text[:len(text)-1], &message))
	switch {
	case message.Error != nil:
		t.Fatalf("the browser says: %s", message.Error.Message)
	case message.Method == "Page.loadEventFired":
		b.loaded = true
	case message.Method == "Network.requestWillBeSent":
		b.fetched = append(b.fetched, message.Params.Request.URL)
	case message.ID == b.calls && result != nil:
		check(t, json.Unmarshal(message.Result, result))
	}
	return message.ID == b.calls
}

// A display is what a page is read on.
type display struct {
	name   string
	width  int
	scheme string
}

// open shows a page. With scripts, the page's own policy against them is lifted too.
func (b *browser) open(t *testing.T, page string, s display, scripts bool) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.html")
	check(t, os.WriteFile(file, []byte(page), 0o600))
	b.call(t, "Emulation.setScriptExecutionDisabled", params{"value": !scripts}, nil)
	b.call(t, "Page.setBypassCSP", params{"enabled": scripts}, nil)
	b.resize(t, s)
	b.loaded, b.fetched = false, nil
	b.call(t, "Page.navigate", params{"url": "file://" + file}, nil)
	for !b.loaded {
		b.receive(t, nil)
	}
}

func (b *browser) resize(t *testing.T, s display) {
	t.Helper()
	b.call(t, "Emulation.setDeviceMetricsOverride",
		params{"width": s.width, "height": 800, "deviceScaleFactor": 1, "mobile": false}, nil)
	b.call(t, "Emulation.setEmulatedMedia",
		params{"features": []params{{"name": "prefers-color-scheme", "value": s.scheme}}}, nil)
}

// ask returns the value of an expression, which the browser evaluates even where the page's scripts are off.
func ask[T any](t *testing.T, b *browser, expression string) T {
	t.Helper()
	var reply struct {
		Result           struct{ Value T }
		ExceptionDetails *json.RawMessage
	}
	b.call(t, "Runtime.evaluate", params{"expression": expression, "returnByValue": true}, &reply)
	if reply.ExceptionDetails != nil {
		t.Fatalf("%s: %s", expression, *reply.ExceptionDetails)
	}
	return reply.Result.Value
}

// click presses the mouse on the first element that a selector matches.
func (b *browser) click(t *testing.T, selector string) {
	t.Helper()
	box := ask[struct{ X, Y float64 }](t, b,
		`(e => (e.scrollIntoView({block: "center"}), e.getBoundingClientRect().toJSON()))`+
			`(document.querySelector("`+selector+`"))`)
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		event := params{"type": kind, "x": box.X + 20, "y": box.Y + 10, "button": "left", "clickCount": 1}
		b.call(t, "Input.dispatchMouseEvent", event, nil)
	}
}

// screenshot returns a PNG of the page, or of the top of a very long one.
func (b *browser) screenshot(t *testing.T, width int) []byte {
	t.Helper()
	height := min(ask[int](t, b, "document.documentElement.scrollHeight"), 3000)
	var reply struct{ Data []byte }
	clip := params{"x": 0, "y": 0, "width": width, "height": height, "scale": 1}
	b.call(t, "Page.captureScreenshot", params{"clip": clip, "captureBeyondViewport": true}, &reply)
	return reply.Data
}
