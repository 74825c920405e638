package kit

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/verify/dsl"
)

// A Check is one stage of a block that has `checks`. A stack may embed it in a struct with fields of its own.
type Check = dsl.Check

// AddCheck adds c to a block's checks, unless one of them has the same command,
// folder and variables. It makes the variant fit for a name, and numbers it if it is taken.
func AddCheck[T any, P interface {
	*T
	Base() *Check
}](checks *[]T, c T) {
	added := P(&c).Base()
	wanted := plainVariant(added.Variant)
	var taken []string
	for i := range *checks {
		old := P(&(*checks)[i]).Base()
		if path.Clean(old.Dir) != path.Clean(added.Dir) {
			continue
		}
		if slices.Equal(old.Command, added.Command) && maps.Equal(old.Env, added.Env) {
			old.Advisory = old.Advisory && added.Advisory
			return
		}
		taken = append(taken, old.Variant)
	}
	added.Variant = wanted
	for n := 2; slices.Contains(taken, added.Variant); n++ {
		added.Variant = strings.TrimPrefix(wanted+"-"+strconv.Itoa(n), "-")
	}
	*checks = append(*checks, c)
}

// plainVariant keeps the letters and digits of a text, with dashes between the words.
func plainVariant(text string) string {
	const maxLength = 40
	words := strings.FieldsFunc(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	})
	plain := strings.Join(words, "-")
	return strings.TrimSuffix(plain[:min(len(plain), maxLength)], "-")
}
