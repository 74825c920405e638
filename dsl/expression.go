package dsl

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// An expression is an attribute's syntax tree, made ready to evaluate: its
// names are checked, even in a branch that is never taken, and its work is metered.
type expression struct {
	root     hclsyntax.Expression
	mentions []mention
	// each is the first mention of "each", if any.
	each *hcl.Range
	// eachFields are the fields of each.value that it reads. "" stands for any other use of each.
	eachFields []string
	last       *memo
}

// A mention is a place where a variable or a local is named.
type mention struct {
	root, name string
	at         hcl.Range
}

// prepare rewrites a copy of an attribute's tree, the first time that it is asked for.
func (m *module) prepare(attr *hclsyntax.Attribute) *expression {
	e, ok := m.prepared[attr]
	if !ok {
		e = &expression{root: attr.Expr}
		preparer{module: m, into: e}.visit(&e.root)
		m.prepared[attr] = e
	}
	return e
}

type preparer struct {
	*module
	into *expression
	// bound holds the variables of the enclosing for expressions.
	bound []string
}

// visit replaces each node with its prepared and metered form.
func (p preparer) visit(nodes ...*hclsyntax.Expression) {
	for _, node := range nodes {
		if *node != nil {
			*node = &metered{Expression: p.rewrite(*node), meter: &p.meter}
		}
	}
}

func (p preparer) visitAll(nodes []hclsyntax.Expression) {
	for i := range nodes {
		p.visit(&nodes[i])
	}
}

func (p preparer) rewrite(node hclsyntax.Expression) hclsyntax.Expression {
	// Most nodes are plain strings, which HCL would evaluate as templates.
	if template, ok := node.(*hclsyntax.TemplateExpr); ok && template.IsStringLiteral() {
		if literal, ok := template.Parts[0].(*hclsyntax.LiteralValueExpr); ok && isString(literal.Val) {
			return constant(literal.Val, node)
		}
	}
	node = shallowCopy(node)
	switch n := node.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return p.reference(n)
	case *hclsyntax.FunctionCallExpr:
		return p.call(n)
	case *hclsyntax.IndexExpr:
		return p.index(n)
	case *hclsyntax.ObjectConsExpr:
		p.object(n)
	case *hclsyntax.ForExpr:
		p.visit(&n.CollExpr)
		p.bound = append(slices.Clip(p.bound), n.KeyVar, n.ValVar)
		p.visit(&n.KeyExpr, &n.ValExpr, &n.CondExpr)
	case *hclsyntax.TupleConsExpr:
		p.visitAll(n.Exprs)
	case *hclsyntax.TemplateExpr:
		p.visitAll(n.Parts)
	case *hclsyntax.TemplateWrapExpr:
		p.visit(&n.Wrapped)
	case *hclsyntax.TemplateJoinExpr:
		n.Tuple = &metered{Expression: p.rewrite(n.Tuple), meter: &p.meter, joined: true}
	case *hclsyntax.ParenthesesExpr:
		p.visit(&n.Expression)
	case *hclsyntax.ConditionalExpr:
		p.visit(&n.Condition, &n.TrueResult, &n.FalseResult)
	case *hclsyntax.BinaryOpExpr:
		p.visit(&n.LHS, &n.RHS)
	case *hclsyntax.UnaryOpExpr:
		p.visit(&n.Val)
	case *hclsyntax.RelativeTraversalExpr:
		p.visit(&n.Source)
	case *hclsyntax.SplatExpr:
		p.visit(&n.Source, &n.Each)
	}
	return node
}

func (p preparer) call(n *hclsyntax.FunctionCallExpr) hclsyntax.Expression {
	if n.Name == "file" {
		return constant(p.file(n), n)
	}
	p.visitAll(n.Args)
	if _, ok := p.functions[n.Name]; !ok {
		p.unknown(n.NameRange, "function", n.Name, sortedKeys(p.functions))
		return constant(cty.DynamicVal, n)
	}
	return n
}

func (p preparer) index(n *hclsyntax.IndexExpr) hclsyntax.Expression {
	// The collection is not metered: to pick from a large local costs little.
	n.Collection = p.rewrite(n.Collection)
	p.visit(&n.Key)
	if literal, ok := n.Collection.(*hclsyntax.LiteralValueExpr); ok {
		if ref, ok := asReference(literal.Val, "stage"); ok && ref.key == nil {
			return &instanceExpr{IndexExpr: n, stage: ref}
		}
	}
	return n
}

func (p preparer) object(n *hclsyntax.ObjectConsExpr) {
	first := map[string]hcl.Range{}
	for i := range n.Items {
		item := &n.Items[i]
		p.visit(&item.ValueExpr)
		name, literal := literalKey(item.KeyExpr)
		if key, ok := item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr); ok && !literal {
			p.visit(&key.Wrapped)
		} else if at, ok := first[name]; ok {
			p.duplicate("key", item.KeyExpr.Range(), at)
		} else {
			first[name] = item.KeyExpr.Range()
		}
	}
}

func constant(v cty.Value, inPlaceOf hclsyntax.Expression) hclsyntax.Expression {
	return &hclsyntax.LiteralValueExpr{Val: v, SrcRange: inPlaceOf.Range()}
}
