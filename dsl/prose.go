package dsl

import (
	"path"
	"slices"
	"strings"
)

const (
	proseExtensions   = "md,markdown,rst,adoc"
	pictureExtensions = "png,jpg,jpeg,gif,svg,webp"
)

// WithoutProse returns the negated globs that take prose and pictures out of a stage's inputs.
func WithoutProse() []string {
	var globs []string
	for extension := range strings.SplitSeq(proseExtensions+","+pictureExtensions, ",") {
		globs = append(globs, "!**/*."+extension)
	}
	return globs
}

// IsProse reports whether a file's name marks it as text for people.
func IsProse(name string) bool {
	return slices.Contains(strings.Split(proseExtensions, ","), strings.TrimPrefix(path.Ext(name), "."))
}
