// Package shell reads ShellCheck.
package shell

import (
	"example.com/verify/parsers/internal/kit"
)

// Tools returns the parsers of this family, in the order in which auto offers them a line.
func Tools() []kit.Tool {
	return []kit.Tool{
		{
			Name: "shellcheck", Log: newShellcheck, Document: readShellcheck, Opens: opensShellcheck,
			Clean: shellcheckClean,
		},
	}
}
