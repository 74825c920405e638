// Package ci is the stack for the project's own checks that no other stack claims.
// Each runs as it is written, with no network and no secrets, or is named as not checked.
package ci

import (
	"embed"
	"strings"

	"example.com/verify/internal/toolneeds"
	"example.com/verify/verifiers/kit"
)

// Name is what a use block calls the stack.
const Name = "ci"

//go:embed *.hcl
var files embed.FS

// Stack returns the stack. It has no markers, since a [Plan] stands in for its detector.
func Stack() kit.Stack {
	return kit.Stack{Name: Name, Files: files, Sandbox: func() toolneeds.Tool {
		return toolneeds.Tool{Preinstalled: strings.Fields(preinstalled)}
	}}
}

// preinstalled are programs of GitHub's Ubuntu machines that many others lack. See
// https://github.com/actions/runner-images/tree/main/images/ubuntu.
const preinstalled = `7z ant aria2c autoconf automake autoreconf aws az bazel bc bison brotli buildah bzip2 cabal
	chromedriver chromium clang clang++ clang-format clang-tidy cmake composer curl dig docker dotnet fakeroot file
	firefox flex g++ gcc gcloud geckodriver gfortran gh ghc git-lfs go google-chrome gpg gradle helm hg ip java javac jq
	julia kind kotlinc kubectl kustomize less libtoolize lsof lz4 m4 make makeinfo man mediainfo minikube mvn mysql nc
	netstat ninja node npm openssl parallel patchelf perl php pigz ping pipx pkg-config podman ps psql pwsh python rpm
	rsync ruby screen shellcheck skopeo sqlite3 ssh ssh-keygen strace sudo svn svnadmin swift swig telnet tmux tree
	unzip upx vim wget xvfb-run xxd xz yamllint yarn yq zip zstd`
