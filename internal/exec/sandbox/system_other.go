//go:build !linux

package sandbox

import "os"

// These matter only at Linux's levels.

func widen(*os.File, int)    {}
func landlockABI() int       { return 0 }
func circumstances() string  { return "" }
func listensOnHost(int) bool { return false }
