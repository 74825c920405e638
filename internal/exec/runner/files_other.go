//go:build !linux

package runner

import "runtime"

// argumentLimit is the room for arguments and environment.
func argumentLimit() int {
	if runtime.GOOS == "windows" {
		return 32 << 10
	}
	return 256 << 10
}
