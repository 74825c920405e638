//go:build !linux

package trace

// A Listener is never made here, where no filter can be had.
type Listener struct{}

// Listen returns nil.
func Listen(int, Options) *Listener { return nil }

// Restart does nothing.
func (*Listener) Restart(Options) {}

// Take returns the trace of a command that was not traced.
func (*Listener) Take() *Trace { return &Trace{} }

// Stop does nothing.
func (*Listener) Stop() {}
