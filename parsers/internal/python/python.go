// Package python reads pytest, unittest, mypy and Ruff.
package python

import (
	"example.com/verify/parsers/internal/kit"
)

// Tools returns the parsers of this family, in the order in which auto offers them a line.
func Tools() []kit.Tool {
	return []kit.Tool{
		{Name: "pytest", Log: newPytest},
		{Name: "unittest", Log: newUnittest},
		{Name: "mypy", Log: newMypy, Clean: mypyClean},
		{Name: "ruff", Log: newRuff, Document: readRuff, Opens: opensRuff, Clean: ruffClean},
		{Name: "pyright", Log: newPyright},
	}
}
