package sandbox

import (
	"errors"
	"io"
	"os"
	"sync"
	"time"
)

const (
	// drainPatience bounds the wait for a pipe that something outside the tree holds open.
	drainPatience = time.Second
	// largestPipe is the most that a pipe can be made to hold.
	largestPipe = 1 << 20
	// Reads, and the pipe with them, grow to largestRead for a command that prints fast.
	largestRead = 256 << 10
)

// An output carries a command's stdout and stderr to the caller's writers.
type output struct {
	// ends are the command's ends of the two pipes.
	ends    []*os.File
	readers []*os.File
	pumps   sync.WaitGroup
	// turn keeps two pumps out of what may be one writer.
	turn sync.Mutex
}

func newOutput(stdout, stderr io.Writer) (*output, error) {
	o := &output{}
	for _, w := range []io.Writer{stdout, stderr} {
		reader, end, err := os.Pipe()
		if err != nil {
			o.drain()
			return nil, err
		}
		if w == nil {
			w = io.Discard
		}
		o.readers, o.ends = append(o.readers, reader), append(o.ends, end)
		o.pumps.Go(func() { o.pump(w, reader) })
	}
	return o, nil
}

// pump reads on when w fails, or the command would block on a full pipe.
func (o *output) pump(w io.Writer, r *os.File) {
	copyOnce := func(buffer []byte) (int, error) {
		n, err := r.Read(buffer)
		if n > 0 {
			o.turn.Lock()
			defer o.turn.Unlock()
			_, _ = w.Write(buffer[:n])
		}
		return n, err
	}
	var err error
	for buffer := make([]byte, 512); err == nil; {
		var n int
		if n, err = copyOnce(buffer); n == len(buffer) && n < largestRead {
			buffer = make([]byte, 8*n)
			widen(r, len(buffer))
		}
	}
	// A slow writer may have used up the time, and what the tree wrote must not be lost.
	if errors.Is(err, os.ErrDeadlineExceeded) && r.SetReadDeadline(time.Now().Add(drainPatience)) == nil {
		_, _ = copyOnce(make([]byte, largestPipe))
	}
}

// drain returns when all that the dead tree wrote is passed on.
func (o *output) drain() {
	for _, end := range o.ends {
		_ = end.Close()
	}
	for _, r := range o.readers {
		_ = r.SetReadDeadline(time.Now().Add(drainPatience))
	}
	o.pumps.Wait()
	for _, r := range o.readers {
		_ = r.Close()
	}
}
