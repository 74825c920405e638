package main

import (
	"runtime"
	"runtime/debug"
)

// smallHeap is the size up to which memory is cheaper than collecting it.
const smallHeap = 64 << 20

// tuneRuntime sets up the Go runtime for a process that often ends within milliseconds.
func tuneRuntime() {
	// Most runs are over before a collection could pay for itself.
	debug.SetGCPercent(300)
	collectLargeHeaps()
	// A thread that starts a process keeps its processor meanwhile, though it only waits.
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 2)
}

// collectLargeHeaps looks at the heap after each collection, and restores Go's usual pace once it is not small.
func collectLargeHeaps() {
	runtime.AddCleanup(new(*byte), func(struct{}) {
		var heap runtime.MemStats
		runtime.ReadMemStats(&heap)
		if heap.NextGC > smallHeap {
			debug.SetGCPercent(100)
		} else {
			collectLargeHeaps()
		}
	}, struct{}{})
}
