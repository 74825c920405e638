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

// WithoutProse is the negated glob that takes prose and pictures out of a stage's inputs.
const WithoutProse = "!**/*.{" + proseExtensions + "," + pictureExtensions + "}"

// IsProse reports whether a file's name marks it as text for people.
func IsProse(name string) bool {
	return slices.Contains(strings.Split(proseExtensions, ","), strings.TrimPrefix(path.Ext(name), "."))
}
