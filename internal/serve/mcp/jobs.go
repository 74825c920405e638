package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/sourcegraph/conc"
	"github.com/sourcegraph/conc/panics"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

const (
	// maxDetached bounds the work in the background, with the results that are kept for wait.
	maxDetached = 64
	// heartbeat keeps a client that times out on silence from doing so.
	heartbeat = 10 * time.Second
	// newsBuffer holds what happens between two waits. What does not fit is dropped.
	newsBuffer = 64
)

// A delivery makes the reply when it is fetched, which may be long after the work.
type delivery func(context.Context) reply

// A job is the work of one call, which may outlast it.
type job struct {
	id, tool string
	news     news
	cancel   context.CancelFunc
	// done is closed once delivery or err is set.
	done     chan struct{}
	delivery delivery
	err      error
}

type jobs struct {
	// life ends with the server, and ends every job.
	life        context.Context
	detachAfter time.Duration
	running     conc.WaitGroup

	mu sync.Mutex
	// detached is oldest first.
	detached []*job
}

func newJobs(life context.Context, detachAfter time.Duration) *jobs {
	return &jobs{life: life, detachAfter: detachAfter}
}

// do starts work, and returns its reply or, if that takes too long, its id.
func (js *jobs) do(ctx context.Context, call *sdk.CallToolRequest, work func(context.Context, news) (delivery, error)) (reply, error) {
	life, cancel := context.WithCancel(js.life)
	j := &job{id: strings.ToLower(rand.Text()[:10]), tool: call.Params.Name, news: make(news, newsBuffer), cancel: cancel, done: make(chan struct{})}
	j.news.Note(j.tool + " started")
	js.running.Go(func() {
		defer close(j.done)
		defer cancel()
		if caught := panics.Try(func() { j.delivery, j.err = work(life, j.news) }); caught != nil {
			j.err = fmt.Errorf("a fault in verify: %v", caught.Value)
		}
	})
	if js.await(ctx, call, j) {
		return j.reply(ctx)
	}
	if !js.detach(j) {
		j.end()
		return reply{}, fmt.Errorf("%d calls are already at work in the background, so this one was cancelled; wait for them", maxDetached)
	}
	return j.stillRunning(), nil
}

// rejoin waits once more for a detached job.
func (js *jobs) rejoin(ctx context.Context, call *sdk.CallToolRequest, id string, cancel bool) (reply, error) {
	j := js.find(id)
	switch {
	case j == nil:
		return reply{}, fmt.Errorf("no work has the id %q; the server may have restarted, so make the first call again", show.Clip(id, 100))
	case cancel:
		j.end()
	case !js.await(ctx, call, j):
		return j.stillRunning(), nil
	}
	return j.reply(ctx)
}

// await passes a job's news on, and reports whether it ended in time. A call
// that is cancelled ends its job.
func (js *jobs) await(ctx context.Context, call *sdk.CallToolRequest, j *job) bool {
	token, sent := call.Params.GetProgressToken(), 0.0
	tell := func(message string) {
		if sent++; token != nil {
			_ = call.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: sent, Message: message}) // progress is a courtesy
		}
	}
	detach, beat := time.After(js.detachAfter), time.Tick(heartbeat)
	for {
		select {
		case message := <-j.news:
			tell(message)
		case <-beat:
			tell(j.tool + " is still running")
		case <-detach:
			return j.ended()
		case <-ctx.Done():
			j.end()
			return true
		case <-j.done:
			return true
		}
	}
}

// detach keeps a job for wait, in the place of the oldest that has ended if need be.
func (js *jobs) detach(j *job) bool {
	js.mu.Lock()
	defer js.mu.Unlock()
	if len(js.detached) == maxDetached {
		oldest := slices.IndexFunc(js.detached, (*job).ended)
		if oldest < 0 {
			return false
		}
		js.detached = slices.Delete(js.detached, oldest, oldest+1)
	}
	js.detached = append(js.detached, j)
	return true
}

func (js *jobs) find(id string) *job {
	js.mu.Lock()
	defer js.mu.Unlock()
	if i := slices.IndexFunc(js.detached, func(j *job) bool { return j.id == id }); i >= 0 {
		return js.detached[i]
	}
	return nil
}

// end returns once the job's processes are gone.
func (j *job) end() {
	j.cancel()
	<-j.done
}

func (j *job) ended() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

func (j *job) reply(ctx context.Context) (reply, error) {
	switch {
	case errors.Is(j.err, context.Canceled):
		return replyOfStatus(status{Status: "cancelled", ID: j.id, Message: "CANCELLED: " + j.tool + " was cancelled before it began."}), nil
	case j.err != nil:
		return reply{}, j.err
	}
	return j.delivery(ctx), nil
}

func (j *job) stillRunning() reply {
	return replyOfStatus(status{Status: "running", ID: j.id, Message: fmt.Sprintf(
		"%s is still running in the background, and has no result yet. Call wait with the id %q, and edit nothing meanwhile.", j.tool, j.id)})
}

// news is a job's progress. It is a pipeline.Observer that never waits.
type news chan string

func (n news) Note(message string) {
	select {
	case n <- message:
	default:
	}
}

func (n news) Started(stage string)        { n.Note(stage + " started") }
func (n news) Finished(stage result.Stage) { n.Note(stage.Name + " " + string(stage.Status)) }
