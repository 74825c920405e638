//go:build !unix

package schedule

import "math"

// MaxCommands has no limit to go by: handles do not run out.
func MaxCommands() int { return math.MaxInt }
