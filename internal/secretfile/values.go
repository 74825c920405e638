package secretfile

import (
	"encoding/base64"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// minValue is the length of the shortest value that is a secret whatever its name.
const minValue = 8

var (
	secretName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)passw(?:or)?d|passphrase|secret|token|credential|extraheader|` +
			`(?:^|[_.-])(?:pass|pwd?|auth|pin)$|authident$|key$|authorization|(?-i:[a-z](?:Pass|Pwd?|Auth))$`)
	})
	// notSecret matches a switch, a reference to a variable or a file, and a local address with no user or query.
	notSecret = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?i:true|false|null|none)|\$\{[^}]*\}|\$[A-Z_]+|(?:~|\.\.?)/\S*|` +
			`(?:\w+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d+)?(?:/[a-z/_-]*\d?)?)$`)
	})
	userInURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://([^/\s"'<>]+)@`) })
)

// Passwords returns the credentials in the text of a tool's settings: the values
// that are named as such, and those in URLs.
func Passwords(text string) []string {
	var values []string
	for _, s := range Settings(text) {
		if !secretName().MatchString(s.Name) || notSecret().MatchString(s.Value) {
			continue
		}
		values = append(values, s.Value)
		if scheme, token, ok := strings.Cut(s.Value, " "); ok && slices.Contains([]string{"Bearer", "Basic"}, scheme) {
			values = append(values, token)
		}
		if plain, err := base64.StdEncoding.DecodeString(s.Value); err == nil && isText(plain) { // as npm keeps them
			values = append(values, password(string(plain)))
		}
	}
	for _, m := range userInURL().FindAllStringSubmatch(text, -1) {
		secret := password(m[1])
		hasUser := secret != m[1]
		if !notSecret().MatchString(secret) && (hasUser || looksLikeSecret(secret)) {
			decoded, _ := url.PathUnescape(secret)
			values = append(values, secret, decoded)
		}
	}
	return distinct(values)
}

// password returns the second part of "user:password", or all of a token.
func password(credentials string) string {
	if _, secret, ok := strings.Cut(credentials, ":"); ok {
		return secret
	}
	return credentials
}

// Values returns what to redact of a secret file. That is every value in it, less
// those such as "development" and "8080" that are not named as credentials.
func Values(root, name string) []string {
	text := head(root, name)
	if !isText([]byte(strings.ToValidUTF8(text, ""))) {
		return nil // a key store, which no tool prints as it is
	}
	values, settings := Passwords(text), Settings(text)
	if strings.Contains(text, "PRIVATE KEY-----") && !IsEnvFile(name) || len(settings) == 0 {
		for line := range strings.Lines(text) { // a bare key, or the lines of .pgpass and .htpasswd
			line = strings.TrimSpace(line)
			if !strings.HasPrefix(line, "-----") && !strings.HasPrefix(line, "#") && !strings.Contains(line, `"`) {
				lastField := line[strings.LastIndexByte(line, ':')+1:]
				settings = append(settings, Setting{Value: line}, Setting{Value: lastField})
			}
		}
	}
	// These hold public settings too, such as a registry's address, or all of a deployment's names.
	mixed := slices.Contains([]string{".npmrc", ".yml", ".tfstate", ".pypirc"}, path.Ext(originalName(name))) &&
		!strings.HasPrefix(originalName(name), "secrets.")
	for _, s := range settings {
		if !mixed && !s.Commented && looksLikeSecret(s.Value) && !notSecret().MatchString(s.Value) {
			values = append(values, s.Value)
		}
	}
	return distinct(values)
}

// StrongPasswords returns those credentials of a secret file that no ordinary text would hold.
// It is for a file that a command is not meant to read, and whose "postgres" it may well print.
func StrongPasswords(root, name string) []string {
	return slices.DeleteFunc(Passwords(head(root, name)), func(value string) bool {
		return !looksLikeSecret(value)
	})
}

// InRead returns what to redact of a path that a command may read: the values of a secret
// file, or of those directly in a folder. Any other file outside the project may be settings.
func InRead(path string, outside bool) []string {
	dir, name := filepath.Split(path)
	switch {
	case Is(dir, name):
		return Values(dir, name)
	case !outside:
		return nil
	}
	values := Passwords(head(dir, name))
	if strings.HasPrefix(name, ".") { // such as ~/.aws, and not a cache of thousands of entries
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if Is(path, entry.Name()) {
				values = append(values, Values(path, entry.Name())...)
			}
		}
	}
	return values
}

// looksLikeSecret reports whether a value may be a secret, whatever its name.
func looksLikeSecret(value string) bool { return len(value) >= minValue && !isPlainWord(value) }

// isPlainWord reports whether a value is a word in lower case that is too short for a passphrase.
func isPlainWord(value string) bool {
	return len(value) < 2*minValue && !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLower(r) })
}

func isText(data []byte) bool {
	return utf8.Valid(data) && !slices.ContainsFunc(data, func(b byte) bool { return b < '\t' })
}

func distinct(values []string) []string {
	slices.Sort(values)
	return slices.DeleteFunc(slices.Compact(values), func(value string) bool { return value == "" })
}
