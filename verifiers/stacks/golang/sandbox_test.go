package golang

import (
	"testing"

	"example.com/verify/internal/toolneeds"
)

func TestAWarningOfTheModuleCacheBlamesNoNetwork(t *testing.T) {
	const refusal = "mkdir /root/go/pkg/mod/cache/download/example.com: read-only file system"
	tools := []toolneeds.Tool{sandboxNeeds()}
	if line := toolneeds.Denied(tools, "go: writing stat cache: "+refusal); line != "" {
		t.Errorf("it blames %q", line)
	}
	if toolneeds.Denied(tools, "a.go:3:8: "+refusal) == "" {
		t.Error("a download that failed is not blamed")
	}
}
