//go:build !linux

package trace

// Listen is never called here, where no filter can be had.
func Listen(int, Options) (stop func() *Trace) {
	return func() *Trace { return &Trace{} }
}
