// Package rust reads Cargo, with rustc, Clippy, rustfmt, libtest and nextest.
package rust

import (
	"example.com/verify/parsers/internal/kit"
)

// Tools returns the parsers of this family, in the order in which auto offers them a line.
func Tools() []kit.Tool {
	return []kit.Tool{
		{Name: "cargo", Log: newCargo},
	}
}
