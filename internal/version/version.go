// Package version says which build of verify this is.
package version

import (
	"reflect"
	"runtime/debug"
	"strings"
)

// here exists so that reflection can give this package's import path.
type here struct{}

// String returns the version that the Go tool stamped on this module, whether it
// is the main one or embedded in another program, or "devel".
func String() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "devel"
	}
	ownPath := reflect.TypeFor[here]().PkgPath()
	for _, module := range append(info.Deps, &info.Main) {
		if strings.HasPrefix(ownPath, module.Path+"/") && strings.HasPrefix(module.Version, "v") {
			return module.Version
		}
	}
	return "devel"
}
