//go:build linux && !amd64 && !arm64

package trace

// archCalls is empty, so nothing is traced.
func archCalls() []call { return nil }

const auditArch = 0
