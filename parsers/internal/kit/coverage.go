package kit

import "example.com/verify/result"

const kindLowCoverage result.Kind = "COVERAGE_TOO_LOW"

// LowCoverage is the finding for a threshold of coverage that a run missed, though its tests may all have passed.
func LowCoverage(message string) Finding {
	return Finding{Problem: result.Problem{Kind: kindLowCoverage, Category: result.CategoryBuild, Message: message}}
}
