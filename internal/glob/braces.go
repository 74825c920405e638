package glob

import "fmt"

// maxAlternatives bounds the time of a match, which tries each way through the braces.
const maxAlternatives = 1000

// checkBraces multiplies the alternatives of every pair of braces, even a nested
// pair or one in a character class, and so errs on the high side.
func checkBraces(pattern string) error {
	var open []int // the alternatives so far of each open brace
	product := 1
	for i := 0; i < len(pattern); i++ {
		switch char, last := pattern[i], len(open)-1; {
		case char == '\\':
			i++
		case char == '{':
			open = append(open, 1)
		case char == ',' && last >= 0:
			open[last]++
		case char == '}' && last >= 0:
			open, product = open[:last], product*open[last]
		}
		if product > maxAlternatives {
			return fmt.Errorf("its braces make more than %d alternatives; use a wildcard, or several globs",
				maxAlternatives)
		}
	}
	return nil
}
