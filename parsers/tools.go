package parsers

import (
	"slices"

	"example.com/verify/parsers/internal/cfamily"
	"example.com/verify/parsers/internal/formats"
	"example.com/verify/parsers/internal/golang"
	"example.com/verify/parsers/internal/javascript"
	"example.com/verify/parsers/internal/jvm"
	"example.com/verify/parsers/internal/kit"
	"example.com/verify/parsers/internal/python"
	"example.com/verify/parsers/internal/ruby"
	"example.com/verify/parsers/internal/rust"
	"example.com/verify/parsers/internal/shell"
)

// tools lists the built-in parsers, in the order in which auto offers them a line.
func tools() []kit.Tool {
	return slices.Concat(
		formats.Tools(),
		python.Tools(),
		ruby.Tools(),
		javascript.Tools(),
		jvm.Tools(),
		golang.Tools(),
		shell.Tools(),
		rust.Tools(),
		cfamily.Tools(),
		[]kit.Tool{formats.Generic()}, // last, since it takes what no other knows
	)
}
