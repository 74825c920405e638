//go:build !unix

package buildtree

import "os"

// copyOwner has nothing to do where a new file takes its rights from its folder.
func copyOwner(*os.File, ...string) {}
