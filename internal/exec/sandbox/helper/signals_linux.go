package helper

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// surviveSignals ignores them without telling the runtime, which therefore still
// resets them in a child. Package os/signal is initialised too late to be used.
func surviveSignals(signals ...unix.Signal) {
	const ignore, maskSize = 1, 8
	action := [4]uint64{ignore} // struct sigaction begins with its handler
	for _, signal := range signals {
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION,
			uintptr(signal), uintptr(unsafe.Pointer(&action)), 0, maskSize, 0, 0)
	}
}
