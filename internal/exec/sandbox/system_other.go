//go:build !linux

package sandbox

import (
	"os"

	"example.com/verify/internal/exec/sandbox/helper"
)

// These matter only at Linux's levels.

func widen(*os.File, int)    {}
func landlockABI() int       { return 0 }
func circumstances() string  { return "" }
func listensOnHost(int) bool { return false }

func tracedCalls(bool) []helper.TracedCall { return nil }
