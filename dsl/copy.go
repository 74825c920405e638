package dsl

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// shallowCopy returns a node whose children can be replaced with no change to the parsed tree,
// which a [ParseCache] gives to later loads too. A node with no children is returned as it is.
func shallowCopy(node hclsyntax.Expression) hclsyntax.Expression {
	switch n := node.(type) {
	case *hclsyntax.FunctionCallExpr:
		call := *n
		call.Args = slices.Clone(n.Args)
		return &call
	case *hclsyntax.TupleConsExpr:
		tuple := *n
		tuple.Exprs = slices.Clone(n.Exprs)
		return &tuple
	case *hclsyntax.TemplateExpr:
		template := *n
		template.Parts = slices.Clone(n.Parts)
		return &template
	case *hclsyntax.ObjectConsExpr:
		object := *n
		object.Items = slices.Clone(n.Items)
		for i, item := range n.Items {
			object.Items[i].KeyExpr = shallowCopy(item.KeyExpr)
		}
		return &object
	case *hclsyntax.ObjectConsKeyExpr:
		return new(*n)
	case *hclsyntax.IndexExpr:
		return new(*n)
	case *hclsyntax.ForExpr:
		return new(*n)
	case *hclsyntax.TemplateWrapExpr:
		return new(*n)
	case *hclsyntax.TemplateJoinExpr:
		return new(*n)
	case *hclsyntax.ParenthesesExpr:
		return new(*n)
	case *hclsyntax.ConditionalExpr:
		return new(*n)
	case *hclsyntax.BinaryOpExpr:
		return new(*n)
	case *hclsyntax.UnaryOpExpr:
		return new(*n)
	case *hclsyntax.RelativeTraversalExpr:
		return new(*n)
	case *hclsyntax.SplatExpr:
		return new(*n)
	}
	return node
}
