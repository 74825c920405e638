// Package wordlist searches tables that are written as one string, which cost nothing at start-up.
package wordlist

import "strings"

// Has reports whether a word is one of several that white space separates.
func Has(words, word string) bool {
	for start := 0; word != ""; {
		i := strings.Index(words[start:], word)
		if i < 0 {
			break
		}
		i += start
		end := i + len(word)
		if (i == 0 || words[i-1] <= ' ') && (end == len(words) || words[end] <= ' ') {
			return !strings.ContainsAny(word, " \t\n")
		}
		start = i + 1
	}
	return false
}
