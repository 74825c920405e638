package golang

import (
	"bytes"
	"encoding/binary"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/verify/internal/toolneeds"
	"example.com/verify/verifiers/kit"
)

// In Go's build cache, XX/ID-a is the entry for an action, and names the file XX/OUTPUT-d of its result.
// An action's ID is a hash of its inputs, so a command can ask only for what it could have built itself.

var (
	cacheEntry      = kit.LazyRegexp(`^v1 [0-9a-f]{64} ([0-9a-f]{64}) `)
	inModuleVersion = kit.LazyRegexp(`@v\d+\.\d+\.\d+`)
)

// seedBuildCache chooses an entry of the user's with its result, unless that may hide a fault.
func seedBuildCache(m toolneeds.Missing) []string {
	switch {
	case m.Name == "trim.txt": // without it, Go looks at every file that has just been copied
		return m.IfPresent(m.Name)
	case !strings.HasSuffix(m.Name, "-a"):
		return nil
	}
	entry, _ := fs.ReadFile(m.Cache, m.Name)
	match := cacheEntry().FindSubmatch(entry)
	if match == nil {
		return nil
	}
	output := path.Join(string(match[1][:2]), string(match[1])+"-d")
	file, err := m.Cache.Open(output)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if content, ok := file.(io.ReaderAt); err != nil || !ok || !dependsOnlyOnItsKey(content, info.Size()) {
		return nil
	}
	return []string{output, m.Name}
}

// dependsOnlyOnItsKey is false for the results that Go may reuse after what they depend on has changed: those
// of tests, and packages with C or assembly, which may include a header from another folder.
func dependsOnlyOnItsKey(result io.ReaderAt, size int64) bool {
	const archiveMagic, testLogMagic, longestSummary = "!<arch>\n", "# test log\n", 4096
	if start := string(readAt(result, 0, len(testLogMagic))); !strings.HasPrefix(start, archiveMagic) {
		end := readAt(result, max(0, size-longestSummary), int(min(size, longestSummary)))
		return start != testLogMagic && !bytes.Contains(end, []byte("ok  \t"))
	}
	var goObject *io.SectionReader
	for at := int64(len(archiveMagic)); ; {
		const headerSize = 60
		header := readAt(result, at, headerSize)
		if len(header) < headerSize {
			return true
		}
		length, err := strconv.ParseInt(strings.TrimSpace(string(header[48:58])), 10, 64)
		switch name := strings.TrimSpace(string(header[:16])); {
		case err != nil || length < 0:
			return false
		case name == "_go_.o":
			goObject = io.NewSectionReader(result, at+headerSize, length)
		case name != "__.PKGDEF":
			return goObject != nil && hasFixedSources(goObject)
		}
		at += headerSize + length + length%2
	}
}

// hasFixedSources reports whether an object was compiled from the standard library or from downloaded modules alone.
func hasFixedSources(object io.ReaderAt) bool {
	sources := sourcesOf(object)
	return len(sources) > 0 && !slices.ContainsFunc(sources, func(name string) bool {
		isGenerated := path.Dir(name) == "."
		return !isGenerated && !strings.HasPrefix(name, "$GOROOT/") && !inModuleVersion().MatchString(name)
	})
}

// sourcesOf reads an object's table of file names, as cmd/internal/goobj lays it out. It is nil for any other format.
func sourcesOf(object io.ReaderAt) []string {
	const (
		magic = "\x00go120ld"
		// The table's start and end come after the magic, a fingerprint, flags and two other offsets.
		boundsAt = len(magic) + 8 + 4 + 2*4
		// The object follows a text, which lists cgo's directives.
		longestText, longestTable, longestName = 64 << 10, 1 << 20, 4096
	)
	start := int64(bytes.Index(readAt(object, 0, longestText), []byte("\n!\n"+magic)))
	if start < 0 {
		return nil
	}
	start += int64(len("\n!\n"))
	pair := func(data []byte) (int64, int64) {
		return int64(binary.LittleEndian.Uint32(data)), int64(binary.LittleEndian.Uint32(data[4:]))
	}
	bounds := readAt(object, start+int64(boundsAt), 8)
	if len(bounds) < 8 {
		return nil
	}
	from, to := pair(bounds)
	if to < from || to-from > longestTable {
		return nil
	}
	var names []string
	for table := readAt(object, start+from, int(to-from)); len(table) >= 8; table = table[8:] {
		size, at := pair(table)
		names = append(names, string(readAt(object, start+at, int(min(size, longestName)))))
	}
	return names
}

// readAt returns fewer bytes where the content ends.
func readAt(content io.ReaderAt, at int64, size int) []byte {
	data := make([]byte, size)
	n, _ := content.ReadAt(data, at)
	return data[:n]
}
