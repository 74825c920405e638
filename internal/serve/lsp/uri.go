package lsp

import (
	"net/url"
	"path/filepath"
	"strings"
)

// pathOf returns the file that a URI names, or "" if it names none.
func pathOf(uri string) string {
	rest, ok := strings.CutPrefix(uri, "file:")
	if !ok {
		return ""
	}
	// Editors differ in what they escape, and url.Parse would drop what follows a bare "#" or "?".
	if unescaped, err := url.PathUnescape(rest); err == nil {
		rest = unescaped
	}
	if after, ok := strings.CutPrefix(rest, "//localhost/"); ok {
		rest = "/" + after
	} else if strings.HasPrefix(rest, "///") {
		rest = rest[len("//"):]
	}
	// On Windows, /c:/src is C:\src.
	if drive := filepath.VolumeName(strings.TrimPrefix(rest, "/")); len(drive) == len("C:") {
		rest = strings.ToUpper(drive) + strings.TrimPrefix(rest, "/")[len(drive):]
	}
	if path := filepath.Clean(filepath.FromSlash(rest)); filepath.IsAbs(path) {
		return path
	}
	return ""
}

func uriOf(path string) string {
	path = filepath.ToSlash(path)
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}
	if share, ok := strings.CutPrefix(path, "//"); ok {
		host, rest, _ := strings.Cut(share, "/")
		u.Host, u.Path = host, "/"+rest
	}
	return u.String()
}
