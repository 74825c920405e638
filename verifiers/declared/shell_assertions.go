package declared

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// nameOtherAssertions names each test or grep, among statements that ask git what has changed, that is about
// something else. No stage runs those statements, since verify watches the files itself.
func (sh *shell) nameOtherAssertions(s scope, list []*syntax.Stmt) {
	if s.hint == RolePublish {
		return
	}
	fromGit := []string{"?"} // the variables that hold git's answer
	isAboutGit := func(node syntax.Node) bool {
		return strings.Contains(sh.textOf(node), "git ") || holds(node, func(inner syntax.Node) bool {
			param, ok := inner.(*syntax.ParamExp)
			return ok && param.Param != nil && slices.Contains(fromGit, param.Param.Value)
		})
	}
	visit := func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil && isAboutGit(node) {
				fromGit = append(fromGit, node.Name.Value)
			}
			return false
		case *syntax.BinaryCmd:
			return node.Op != syntax.Pipe || !isAboutGit(node)
		case *syntax.Stmt:
			_, isTest := node.Cmd.(*syntax.TestClause)
			if isTest = isTest || isAmong("test [ grep", programOf(node)); isTest && !isAboutGit(node) {
				const reason = "its script asks git what has changed, and verify checks only that"
				sh.add(s.leftOut(sh.textOf(node.Cmd), reason))
			}
			return !isTest
		}
		return true
	}
	for _, st := range list {
		syntax.Walk(st, visit)
	}
}
