//go:build linux || darwin

package helper

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"example.com/verify/internal/testenv"
)

// A field that fields leaves out would be a restriction that never reaches the helper.
func TestEveryFieldCrossesTheWire(t *testing.T) {
	testenv.Check(t, crosses[Order])
	testenv.Check(t, crosses[Report])
}

func crosses[T any, P interface {
	*T
	message
}](t *rapid.T) {
	var got T
	var out wire
	sent := rapid.Make[T]().Draw(t, "message")
	P(&sent).fields(&out)
	in := wire{data: out.data, reading: true}
	P(&got).fields(&in)
	if diff := cmp.Diff(sent, got, cmpopts.EquateEmpty()); diff != "" || in.err != nil || len(in.data) > 0 {
		t.Fatalf("error %v, %d bytes left, and:\n%s", in.err, len(in.data), diff)
	}
}
