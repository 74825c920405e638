// Package environ reads an environment that was passed in, in the form of os.Environ.
package environ

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
)

// Lookup returns a variable's value. Of two entries, the later counts.
func Lookup(env []string, name string) (string, bool) {
	for _, entry := range slices.Backward(env) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}

// Get returns a variable's value, or "".
func Get(env []string, name string) string {
	value, _ := Lookup(env, name)
	return value
}

// Home returns the user's home folder, or "".
func Home(env []string) string {
	return cmp.Or(Get(env, "HOME"), Get(env, "USERPROFILE"))
}

// Without returns a copy of an environment that lacks the named variables.
func Without(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			_, isIt := Lookup([]string{entry}, name)
			return isIt
		})
	})
}
