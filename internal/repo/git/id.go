package git

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"example.com/verify/internal/files"
)

// An ID identifies content: it is the id that git gives a blob of exactly
// those bytes. A link's content is its target.
type ID struct {
	format Format
	sum    [sha256.Size]byte
}

// String returns the id in hexadecimal.
func (id ID) String() string { return hex.EncodeToString(id.sum[:id.format]) }

// Bytes returns the id's sum.
func (id ID) Bytes() []byte { return id.sum[:id.format] }

// AppendTo appends the id's sum to data, without allocating.
func (id *ID) AppendTo(data []byte) []byte { return append(data, id.sum[:id.format]...) }

// Format returns the hash function that made the id.
func (id ID) Format() Format { return id.format }

// IDFrom is the reverse of [ID.Bytes].
func IDFrom(sum string) (id ID) {
	id.format = Format(copy(id.sum[:], sum))
	return id
}

// IsEmpty reports whether the id is that of no bytes at all.
func (id ID) IsEmpty() bool { return bytes.Equal(id.sum[:id.format], id.format.blob(0).Sum(nil)) }

// ParseID reads an id in hexadecimal.
func ParseID(text string) (ID, error) {
	id := ID{format: Format(len(text) / 2)}
	if id.format != SHA1 && id.format != SHA256 {
		return ID{}, fmt.Errorf("git gave %q for an object id", text)
	}
	_, err := hex.Decode(id.sum[:], []byte(text))
	return id, err
}

// A Format is a repository's hash function, known by the size of its sums.
type Format uint8

// The formats.
const (
	SHA1   Format = sha1.Size
	SHA256 Format = sha256.Size
)

func (f Format) newHash() hash.Hash {
	if f == SHA256 {
		return sha256.New()
	}
	return sha1.New()
}

// blob returns a hash that awaits size bytes of content.
func (f Format) blob(size int64) hash.Hash {
	h := f.newHash()
	fmt.Fprintf(h, "blob %d\x00", size)
	return h
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// CopyFile writes the content of a file or link to w, and returns its id.
func (f Format) CopyFile(ctx context.Context, w io.Writer, path string, mode fs.FileMode) (ID, error) {
	if mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		if err != nil {
			return ID{}, err
		}
		return f.copy(ctx, w, strings.NewReader(filepath.ToSlash(target)), int64(len(target)))
	}
	file, size, err := files.OpenRegular(path)
	if err != nil {
		return ID{}, err
	}
	defer file.Close()
	return f.copy(ctx, w, file, size)
}

// copy stops at size bytes, so that a growing file cannot hold it.
func (f Format) copy(ctx context.Context, w io.Writer, r io.Reader, size int64) (ID, error) {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	h := f.blob(size)
	for size > 0 {
		if err := ctx.Err(); err != nil {
			return ID{}, err
		}
		n, err := io.ReadFull(r, buffer[:min(size, int64(len(buffer)))])
		if err != nil {
			return ID{}, err
		}
		h.Write(buffer[:n])
		if _, err := w.Write(buffer[:n]); err != nil {
			return ID{}, err
		}
		size -= int64(n)
	}
	id := ID{format: f}
	h.Sum(id.sum[:0])
	return id, nil
}

// Sum returns the id of content that is at hand.
func (f Format) Sum(data []byte) ID {
	h := f.blob(int64(len(data)))
	h.Write(data)
	return IDFrom(string(h.Sum(nil)))
}
