package python

import (
	"testing"

	"example.com/verify/internal/toolneeds"
)

func TestPipBlamesPythonOnlyForAReleaseThatItWasAskedFor(t *testing.T) {
	const (
		releases = "1.9.5 Requires-Python <3.7; 2.5.0 Requires-Python >=3.12"
		ignored  = "Ignored the following versions that require a different python version: " + releases
	)
	for wanted, want := range map[string]string{
		"numpy==2.5.0": "numpy 2.5.0 Requires-Python >=3.12", "numpy==2.5.1": "", "numpy>=2.5": ignored,
	} {
		output := "ERROR: " + ignored + "\nERROR: No matching distribution found for " + wanted + "\n"
		if got := toolneeds.TooOld([]toolneeds.Tool{sandboxNeeds()}, output); got != want {
			t.Errorf("%s: got %q, want %q", wanted, got, want)
		}
	}
}
