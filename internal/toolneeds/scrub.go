package toolneeds

import (
	"bytes"
	"regexp"
	"slices"
	"sync"
)

var userInURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(https?://)[^/\s]*@`) })

// WithoutUser takes the user and the password out of each URL in text.
func WithoutUser(text []byte) []byte {
	if !bytes.ContainsRune(text, '@') {
		return text
	}
	return userInURL().ReplaceAll(text, []byte("$1"))
}

// WithoutCredentialLines scrubs a file of one setting a line.
func WithoutCredentialLines(data []byte) []byte {
	clean := []byte{}
	for line := range bytes.Lines(data) {
		if line = WithoutUser(line); !namesCredential(line) {
			clean = append(clean, line...)
		}
	}
	return clean
}

// namesCredential looks at the name that a line sets, and so not at section headings.
func namesCredential(line []byte) bool {
	line = bytes.ToLower(bytes.TrimSpace(line))
	if bytes.HasPrefix(line, []byte("[")) {
		return false
	}
	name, value, _ := bytes.Cut(line, []byte("="))
	if bytes.ContainsRune(value, '{') {
		name = line
	}
	return string(bytes.TrimSpace(name)) == "key" || hasCredentialWord(name)
}

func hasCredentialWord(text []byte) bool {
	words := []string{
		"auth", "token", "passw", "passphrase", "secret", "credential", "extraheader", "apikey", "api_key", "accesskey",
	}
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

// OnlyIfPublic scrubs a script, from which no line can safely be taken: it keeps all or nothing.
func OnlyIfPublic(data []byte) []byte {
	text := bytes.ToLower(data)
	if hasCredentialWord(text) || bytes.Contains(text, []byte("key")) || userInURL().Match(text) {
		return nil
	}
	return data
}
