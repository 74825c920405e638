// Package annotate completes the problems that parsers found: it redacts their
// text, quotes their source lines, sorts them and gives them fingerprints.
package annotate
