package python

import (
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"example.com/verify/internal/toolneeds"
)

func TestOnlyAnUneditedWheelIsTakenFromUV(t *testing.T) {
	const (
		pointer, wheel = "wheels-v8/pypi/six/1.0-py3-none-any", "archive-v0/N9y1/"
		// The hash is that of an empty file.
		record = "six.py,sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU,0\nsix-1.0.dist-info/RECORD,,\n"
	)
	cache := fstest.MapFS{
		pointer:                            {Mode: fs.ModeSymlink, Data: []byte("../../../archive-v0/N9y1")},
		pointer + ".http":                  {},
		wheel + "six.py":                   {},
		wheel + "six-1.0.dist-info/RECORD": {Data: []byte(record)},
	}
	missing := toolneeds.Missing{Name: pointer + ".http", Cache: cache}
	want := []string{wheel + "six-1.0.dist-info/RECORD", wheel + "six.py", missing.Name}
	if got := seedUV(missing); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	cache[wheel+"six.py"].Data = []byte("patched")
	if got := seedUV(missing); got != nil {
		t.Errorf("of an edited wheel, got %q", got)
	}
}
