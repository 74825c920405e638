package sandbox

import (
	"bytes"
	"encoding/xml"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/verify/internal/textfile"
)

var userInURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(https?://)[^/\s]*@`) })

// withoutCredentialLines is for files of one setting a line.
func withoutCredentialLines(data []byte) []byte {
	clean := []byte{}
	for line := range bytes.Lines(data) {
		if bytes.ContainsRune(line, '@') {
			line = userInURL().ReplaceAll(line, []byte("$1"))
		}
		if !namesCredential(line) {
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
	words := []string{"auth", "token", "passw", "passphrase", "secret", "credential", "extraheader", "apikey", "api_key", "accesskey"}
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

// mentionsCredentials is for Gradle's scripts, from which no line can safely be
// taken, and for a folder of them.
func mentionsCredentials(path string) bool {
	if entries, err := os.ReadDir(path); err == nil {
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
			return !e.Type().IsRegular() || mentionsCredentials(filepath.Join(path, e.Name()))
		})
	}
	text := bytes.ToLower(readSettings(path))
	return text == nil || hasCredentialWord(text) || bytes.Contains(text, []byte("key")) || userInURL().Match(text)
}

// gitIdentityOnly keeps what a test needs to make a commit. It trusts every
// repository in sight, because the caller's git has opened the project's already.
func gitIdentityOnly(data []byte) []byte {
	clean := []byte("[safe]\n\tdirectory = *\n")
	section := ""
	for line := range strings.Lines(string(textfile.TrimBOM(data))) {
		line = strings.TrimSpace(line)
		name, _, _ := strings.Cut(strings.ToLower(line), "=")
		if strings.HasPrefix(line, "[") {
			section = name
		} else if listed("[user]name [user]email [init]defaultbranch", section+strings.TrimSpace(name)) {
			clean = append(clean, section+"\n\t"+line+"\n"...)
		}
	}
	return clean
}

// mavenSettings is the part of a settings.xml that names repositories.
type mavenSettings struct {
	XMLName         struct{}          `xml:"settings"`
	LocalRepository string            `xml:"localRepository,omitempty"`
	Mirrors         []mavenRepository `xml:"mirrors>mirror"`
	Profiles        []struct {
		ID         string `xml:"id,omitempty"`
		Activation *struct {
			Rules string `xml:",innerxml"`
		} `xml:"activation"`
		Repositories []mavenRepository `xml:"repositories>repository"`
		Plugins      []mavenRepository `xml:"pluginRepositories>pluginRepository"`
	} `xml:"profiles>profile"`
	ActiveProfiles []string `xml:"activeProfiles>activeProfile"`
	PluginGroups   []string `xml:"pluginGroups>pluginGroup"`
}

type mavenRepository struct {
	ID       string    `xml:"id,omitempty"`
	MirrorOf string    `xml:"mirrorOf,omitempty"`
	URL      publicURL `xml:"url,omitempty"`
	Releases *struct {
		Enabled string `xml:"enabled,omitempty"`
	} `xml:"releases"`
	Snapshots *struct {
		Enabled string `xml:"enabled,omitempty"`
	} `xml:"snapshots"`
}

// A publicURL is written without its user, password and query.
type publicURL string

func (p publicURL) MarshalText() ([]byte, error) {
	u, err := url.Parse(strings.TrimSpace(string(p)))
	if err != nil || u.Scheme == "" {
		return []byte("https://repository.invalid/"), nil //nolint:nilerr // Offline, only a repository's id matters.
	}
	u.User, u.RawQuery = nil, ""
	return []byte(u.String()), nil
}

func mavenRepositoriesOnly(data []byte) []byte {
	decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(string(data), "?")))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	decoder.Entity = xml.HTMLEntity
	var settings mavenSettings
	if decoder.Decode(&settings) != nil {
		return nil
	}
	clean, _ := xml.MarshalIndent(settings, "", "  ")
	return clean
}
