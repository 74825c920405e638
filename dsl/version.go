package dsl

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// formatVersion is the newest version of the HCL that this package reads.
const formatVersion = 1

func versionAttribute() Attribute {
	return Attribute{
		Name: "version", Type: Type{Name: "number", Example: "1"}, Default: "`1`",
		Meaning: "the version of this language. A `verify` that is too old for a file says so, and nothing else",
	}
}

// checkVersion returns an error that speaks only of the version if a file is
// newer than we are, since its other mistakes may be none.
func (m *module) checkVersion() error {
	for _, attr := range m.versions {
		var version int64
		if literal, ok := attr.Expr.(*hclsyntax.LiteralValueExpr); ok && literal.Val.Type() == cty.Number {
			version, _ = wholeNumber(literal.Val)
		}
		switch {
		case version < 1:
			m.report(attr.Expr.Range(), "Invalid version",
				"Write the version of the HCL as a plain number: version = %d.", formatVersion)
		case version > formatVersion:
			m.clearProblems()
			m.report(attr.Expr.Range(), "Unsupported version",
				"This file is written in version %d of the HCL, and this verify reads version %d. Upgrade verify.",
				version, formatVersion)
			return m.err()
		}
	}
	return nil
}
