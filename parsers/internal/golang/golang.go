// Package golang reads the go command and golangci-lint.
package golang

import (
	"example.com/verify/parsers/internal/kit"
)

// Tools returns the parsers of this family, in the order in which auto offers them a line.
func Tools() []kit.Tool {
	return []kit.Tool{
		{Name: "golangci-lint", Log: newGolangci, Document: readGolangci, Opens: opensGolangci, Clean: golangciClean},
		{Name: "go", Log: newGo},
	}
}
