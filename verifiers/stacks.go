package verifiers

import (
	"example.com/verify/internal/judges"
	"example.com/verify/internal/testtool"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/cargo"
	"example.com/verify/verifiers/stacks/ci"
	"example.com/verify/verifiers/stacks/cmake"
	"example.com/verify/verifiers/stacks/golang"
	"example.com/verify/verifiers/stacks/gradle"
	"example.com/verify/verifiers/stacks/makefile"
	"example.com/verify/verifiers/stacks/maven"
	"example.com/verify/verifiers/stacks/meson"
	"example.com/verify/verifiers/stacks/node"
	"example.com/verify/verifiers/stacks/php"
	"example.com/verify/verifiers/stacks/python"
	"example.com/verify/verifiers/stacks/ruby"
)

// Stacks returns every stack, in the order in which their stages are listed.
func Stacks() []kit.Stack {
	return []kit.Stack{
		golang.Stack(),
		maven.Stack(),
		gradle.Stack(),
		node.Stack(),
		python.Stack(),
		ruby.Stack(),
		php.Stack(),
		cargo.Stack(),
		cmake.Stack(),
		meson.Stack(),
		makefile.Stack(),
		ci.Stack(),
	}
}

// Judges returns the rules of every stack, and the conventional ones. They hold for hand-written stages too.
func Judges() judges.Rules {
	rules := judges.Conventional()
	for _, stack := range Stacks() {
		if stack.Judges != nil {
			rules = judges.Join(rules, stack.Judges())
		}
	}
	return rules
}

// TestTools returns how every stack's tests can be run apart. They hold for hand-written stages too.
func TestTools() []testtool.Tool {
	var tools []testtool.Tool
	for _, stack := range Stacks() {
		if stack.Tests != nil {
			tools = append(tools, stack.Tests())
		}
	}
	return tools
}
