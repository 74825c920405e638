package verifiers

import (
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
