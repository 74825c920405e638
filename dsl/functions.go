package dsl

import (
	"maps"
	"path"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// A Function describes one that an expression may call.
type Function struct {
	// Signature is its name and its parameters, as in "join(separator, list)".
	Signature string
	Meaning   string
	// call is the zero value for a function that depends on the module.
	call function.Function
}

// Name returns the word by which it is called.
func (f Function) Name() string {
	name, _, _ := strings.Cut(f.Signature, "(")
	return name
}

// A FunctionGroup holds the functions for one sort of value.
type FunctionGroup struct {
	Name      string
	Functions []Function
}

// Functions describes every function.
func Functions() []FunctionGroup {
	return []FunctionGroup{
		{"strings", stringFunctions()},
		{"collections", collectionFunctions()},
		{"numbers", numberFunctions()},
		{"types and errors", conversionFunctions()},
		{"paths", pathFunctions()},
	}
}

var sharedFunctions = sync.OnceValue(func() map[string]function.Function {
	byName := map[string]function.Function{}
	for _, group := range Functions() {
		for _, f := range group.Functions {
			if f.call != (function.Function{}) {
				byName[f.Name()] = f.call
			}
		}
	}
	return byName
})

// newFunctions leaves out file, whose calls are replaced by their values before evaluation.
func (m *module) newFunctions() map[string]function.Function {
	functions := maps.Clone(sharedFunctions())
	functions["fileset"] = m.filesetFunc()
	return functions
}

func stringFunctions() []Function {
	return []Function{
		{"chomp(string)", "removes the line ends at the end", stdlib.ChompFunc},
		{"endswith(string, suffix)", "whether it ends with the suffix", stringTest(strings.HasSuffix)},
		{"format(format, values...)", "fills in verbs such as `%s` and `%d`", bounded(stdlib.FormatFunc, formatWeight)},
		{"formatlist(format, lists...)", "formats each element", bounded(stdlib.FormatListFunc, formatListWeight)},
		{"indent(spaces, string)", "indents every line but the first", bounded(stdlib.IndentFunc, indentWeight)},
		{"join(separator, list)", "makes one string of the elements", bounded(stdlib.JoinFunc, joinWeight)},
		{"jsonencode(value)", "the value as JSON", stdlib.JSONEncodeFunc},
		{"lower(string)", "the string in lower case", stdlib.LowerFunc},
		{"regex(pattern, string)", "the first match, or its groups. No match is an error", stdlib.RegexFunc},
		{"regexall(pattern, string)", "a list of every match", bounded(stdlib.RegexAllFunc, splitWeight)},
		{"regexreplace(string, pattern, new)", "replaces each match", bounded(stdlib.RegexReplaceFunc, replaceWeight)},
		{"replace(string, old, new)", "replaces plain text everywhere", bounded(stdlib.ReplaceFunc, replaceWeight)},
		{"split(separator, string)", "a list of the parts", bounded(stdlib.SplitFunc, splitWeight)},
		{"startswith(string, prefix)", "whether it starts with the prefix", stringTest(strings.HasPrefix)},
		{"strcontains(string, part)", "whether it holds the part", stringTest(strings.Contains)},
		{"strlen(string)", "the number of characters", stdlib.StrlenFunc},
		{"strrev(string)", "the characters in reverse order", stdlib.ReverseFunc},
		{"substr(string, offset, length)", "a part of the string. A length of -1 is all the rest", stdlib.SubstrFunc},
		{"title(string)", "starts each word with a capital", stdlib.TitleFunc},
		{"trim(string, characters)", "removes these characters from both ends", stdlib.TrimFunc},
		{"trimprefix(string, prefix)", "removes the prefix, if it is there", stdlib.TrimPrefixFunc},
		{"trimspace(string)", "removes white space from both ends", stdlib.TrimSpaceFunc},
		{"trimsuffix(string, suffix)", "removes the suffix, if it is there", stdlib.TrimSuffixFunc},
		{"upper(string)", "the string in upper case", stdlib.UpperFunc},
	}
}

func collectionFunctions() []Function {
	return []Function{
		{"chunklist(list, size)", "splits a list into lists of that size", stdlib.ChunklistFunc},
		{"coalesce(values...)", "the first that is not `null`", stdlib.CoalesceFunc},
		{"coalescelist(lists...)", "the first that is not empty", stdlib.CoalesceListFunc},
		{"compact(list)", "the list without its empty strings and nulls", stdlib.CompactFunc},
		{"concat(lists...)", "one list of all their elements", stdlib.ConcatFunc},
		{"contains(list, value)", "whether the list holds the value", stdlib.ContainsFunc},
		{"distinct(list)", "the list without repeats", distinctFunc()},
		{"element(list, index)", "the element at an index, which wraps around", stdlib.ElementFunc},
		{"flatten(list)", "replaces each inner list by its elements", stdlib.FlattenFunc},
		{"keys(map)", "a sorted list of the keys", stdlib.KeysFunc},
		{"length(value)", "the number of elements, or of characters", lengthFunc()},
		{"lookup(map, key, default)", "the key's value, or else the default", stdlib.LookupFunc},
		{"merge(maps...)", "one map of all their keys. The last value wins", stdlib.MergeFunc},
		{"range(start, limit, step)", "the numbers below the limit. Start and step are optional", stdlib.RangeFunc},
		{"reverse(list)", "the elements in reverse order", stdlib.ReverseListFunc},
		{"setintersection(sets...)", "the elements that all of them have", stdlib.SetIntersectionFunc},
		{"setproduct(sets...)", "every way to pick one from each", bounded(stdlib.SetProductFunc, productWeight)},
		{"setsubtract(a, b)", "the elements of a that are not in b", stdlib.SetSubtractFunc},
		{"setunion(sets...)", "the elements that any of them has", stdlib.SetUnionFunc},
		{"slice(list, start, end)", "the elements from start up to, but not with, end", stdlib.SliceFunc},
		{"sort(list)", "the strings in order", stdlib.SortFunc},
		{"values(map)", "a list of the values, in the order of their keys", stdlib.ValuesFunc},
		{"zipmap(keys, values)", "makes a map of two lists", stdlib.ZipmapFunc},
	}
}

func numberFunctions() []Function {
	return []Function{
		{"ceil(number)", "rounds up", stdlib.CeilFunc},
		{"floor(number)", "rounds down", stdlib.FloorFunc},
		{"max(numbers...)", "the greatest", stdlib.MaxFunc},
		{"min(numbers...)", "the least", stdlib.MinFunc},
	}
}

func conversionFunctions() []Function {
	return []Function{
		{"tobool(value)", "converts to `true` or `false`", stdlib.MakeToFunc(cty.Bool)},
		{"tolist(value)", "converts to a list", stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType))},
		{"tomap(value)", "converts to a map", stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType))},
		{"tonumber(value)", "converts to a number", stdlib.MakeToFunc(cty.Number)},
		{"toset(value)", "converts to a set", stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType))},
		{"tostring(value)", "converts to a string", stdlib.MakeToFunc(cty.String)},
		{"can(expression)", "whether it evaluates with no error", tryfunc.CanFunc},
		{"try(expressions...)", "the first that evaluates with no error", tryfunc.TryFunc},
	}
}

func pathFunctions() []Function {
	return []Function{
		{"basename(path)", "the last element of a path", pathFunc(path.Base)},
		{"dirname(path)", "a path without its last element", pathFunc(path.Dir)},
		{Signature: "file(name)", Meaning: "in a module, the text of a script in its folder"},
		{Signature: "fileset(folder, glob)", Meaning: "a sorted list of the files that match. The folder is optional"},
	}
}
