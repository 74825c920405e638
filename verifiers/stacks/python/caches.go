package python

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/csv"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/toolneeds"
)

// seedPip chooses a response that the user's pip has stored, and no wheel that it has built. The body comes first.
func seedPip(m toolneeds.Missing) []string {
	if folder, _, _ := strings.Cut(m.Name, "/"); folder != "http" && folder != "http-v2" {
		return nil
	}
	return m.IfPresent(m.Name+".body", m.Name)
}

// seedUV chooses a wheel that the user's uv has downloaded and unpacked, and then the file that points to it.
// uv hard-links such files into environments, so one that was edited in any of those is edited here too.
func seedUV(m toolneeds.Missing) []string {
	link, isPointer := strings.CutSuffix(m.Name, ".http")
	if !isPointer || !strings.HasPrefix(m.Name, "wheels-v") {
		return nil
	}
	target, err := fs.ReadLink(m.Cache, link)
	if err != nil {
		return nil
	}
	wheel := path.Join(path.Base(path.Dir(target)), path.Base(target))
	if !strings.HasPrefix(wheel, "archive-v") {
		return nil
	}
	if names := m.Below(wheel); isAsRecorded(m.Cache, wheel, names) {
		return append(names, m.IfPresent(m.Name)...)
	}
	return nil
}

// isAsRecorded reports whether the files of an unpacked wheel are those of its RECORD, with the same hashes.
func isAsRecorded(cache fs.FS, wheel string, names []string) bool {
	at := slices.IndexFunc(names, func(name string) bool {
		return path.Dir(path.Dir(name)) == wheel && strings.HasSuffix(name, ".dist-info/RECORD")
	})
	if at < 0 {
		return false
	}
	record, _ := fs.ReadFile(cache, names[at])
	rows, err := csv.NewReader(bytes.NewReader(record)).ReadAll()
	if err != nil || len(rows) != len(names) {
		return false
	}
	return !slices.ContainsFunc(rows, func(row []string) bool {
		name := path.Join(wheel, row[0])
		return name != names[at] && (len(row) < 2 || row[1] != recordedHash(cache, name))
	})
}

func recordedHash(cache fs.FS, name string) string {
	file, err := cache.Open(name)
	if err != nil {
		return "missing"
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "unreadable"
	}
	return "sha256=" + base64.RawURLEncoding.EncodeToString(hash.Sum(nil))
}
