// Package catalogs holds the built-in sets of profiles that belong to no
// stack, one HCL file each. A stack's own are its profiles.hcl.
package catalogs

import (
	"embed"
	"io/fs"
)

//go:embed *.hcl
var files embed.FS

// FS returns the catalogs, each as NAME.hcl.
func FS() fs.FS { return files }
