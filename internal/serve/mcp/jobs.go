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
	// progressBuffer is how many messages are kept between two waits. Later ones are dropped.
	progressBuffer = 64
)

// A replyFunc makes the reply when it is fetched, which may be long after the work.
type replyFunc func(context.Context) reply

// A job is the work of one call, which may outlast it.
type job struct {
	id, tool string
	progress progressFeed
	cancel   context.CancelFunc
	// done is closed once makeReply or err is set.
	done      chan struct{}
	makeReply replyFunc
	err       error
}

type jobs struct {
	// lifetime ends with the server, and ends every job.
	lifetime    context.Context
	detachAfter time.Duration
	running     conc.WaitGroup

	mu sync.Mutex
	// detached is oldest first.
	detached []*job
}

func newJobs(lifetime context.Context, detachAfter time.Duration) *jobs {
	return &jobs{lifetime: lifetime, detachAfter: detachAfter}
}

// do starts work, and returns its reply or, if that takes too long, its id.
func (js *jobs) do(
	ctx context.Context, call *sdk.CallToolRequest, work func(context.Context, progressFeed) (replyFunc, error),
) (reply, error) {
	lifetime, cancel := context.WithCancel(js.lifetime)
	j := &job{
		id:       strings.ToLower(rand.Text()[:10]),
		tool:     call.Params.Name,
		progress: make(progressFeed, progressBuffer),
		cancel:   cancel,
		done:     make(chan struct{}),
	}
	j.progress.Note(j.tool + " started")
	js.running.Go(func() {
		defer close(j.done)
		defer cancel()
		if caught := panics.Try(func() { j.makeReply, j.err = work(lifetime, j.progress) }); caught != nil {
			j.err = fmt.Errorf("a fault in verify: %v", caught.Value)
		}
	})
	if js.await(ctx, call, j) {
		return j.reply(ctx)
	}
	if !js.detach(j) {
		j.end()
		return reply{}, fmt.Errorf("%d calls are already at work in the background, "+
			"so this one was cancelled; wait for them", maxDetached)
	}
	return j.stillRunning(), nil
}

// rejoin waits once more for a detached job.
func (js *jobs) rejoin(ctx context.Context, call *sdk.CallToolRequest, id string, cancel bool) (reply, error) {
	j := js.find(id)
	switch {
	case j == nil:
		return reply{}, fmt.Errorf("no work has the id %q; the server may have restarted, "+
			"so make the first call again", show.Clip(id, 100))
	case cancel:
		j.end()
	case !js.await(ctx, call, j):
		return j.stillRunning(), nil
	}
	return j.reply(ctx)
}

// await passes a job's progress on, and reports whether it ended in time. A call
// that is cancelled ends its job.
func (js *jobs) await(ctx context.Context, call *sdk.CallToolRequest, j *job) bool {
	token, sent := call.Params.GetProgressToken(), 0.0
	tell := func(message string) {
		sent++
		if token != nil {
			params := &sdk.ProgressNotificationParams{ProgressToken: token, Progress: sent, Message: message}
			_ = call.Session.NotifyProgress(ctx, params) // lost progress does no harm
		}
	}
	detach, beat := time.After(js.detachAfter), time.Tick(heartbeat)
	for {
		select {
		case message := <-j.progress:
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
		message := "CANCELLED: " + j.tool + " was cancelled before it began."
		return replyOfStatus(status{Status: "cancelled", ID: j.id, Message: message}), nil
	case j.err != nil:
		return reply{}, j.err
	}
	return j.makeReply(ctx), nil
}

func (j *job) stillRunning() reply {
	const format = "%s is still running in the background, and has no result yet. " +
		"Call wait with the id %q, and edit nothing meanwhile."
	return replyOfStatus(status{Status: "running", ID: j.id, Message: fmt.Sprintf(format, j.tool, j.id)})
}

// progressFeed carries a job's progress messages. It is a pipeline.Observer that never waits.
type progressFeed chan string

func (n progressFeed) Note(message string) {
	select {
	case n <- message:
	default:
	}
}

func (n progressFeed) Started(stage string)        { n.Note(stage + " started") }
func (n progressFeed) Finished(stage result.Stage) { n.Note(stage.Name + " " + string(stage.Status)) }
