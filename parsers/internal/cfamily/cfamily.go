// Package cfamily reads the compilers, linkers, build tools and test runners of C and C++.
package cfamily

import (
	"example.com/verify/parsers/internal/kit"
)

// Tools returns the parsers of this family, in the order in which auto offers them a line.
func Tools() []kit.Tool {
	return []kit.Tool{
		{Name: "gcc", Log: newCTools, Generic: true},
	}
}
