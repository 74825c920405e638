package git

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// largeBlob is the size past which git streams a blob for us.
const largeBlob = 4 << 20

// ErrLFSMissing is the error for a file that Git LFS neither has nor can download.
var ErrLFSMissing = errors.New("its Git LFS object is not here, and could not be downloaded")

// Blobs reads blobs with go-git, which saves starting a process for each.
type Blobs struct {
	mu     sync.Mutex
	stores map[string]*filesystem.ObjectStorage // by common folder
}

// read returns false for a blob that must be left to git: one that is large,
// borrowed, yet to be fetched, or named by SHA-256.
func (o *Blobs) read(l Location, id ID) ([]byte, bool) {
	if id.format != SHA1 {
		return nil, false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	store := o.stores[l.CommonDir]
	if store == nil {
		store = filesystem.NewObjectStorageWithOptions(dotgit.New(osfs.New(l.CommonDir)),
			cache.NewObjectLRU(4*largeBlob), filesystem.Options{LargeObjectThreshold: largeBlob})
		if o.stores == nil {
			o.stores = map[string]*filesystem.ObjectStorage{}
		}
		o.stores[l.CommonDir] = store
	}
	object, err := store.EncodedObject(plumbing.BlobObject, plumbing.NewHash(id.String()))
	if err != nil || object.Size() > largeBlob {
		return nil, false
	}
	reader, err := object.Reader()
	if err != nil {
		return nil, false
	}
	defer reader.Close()
	data, err := io.ReadAll(reader)
	return data, err == nil
}

// Copy writes a blob of a repository to w. If convertedAs is not empty, it writes what a
// checkout to that path would: with its line endings and filters.
func (o *Blobs) Copy(ctx context.Context, w io.Writer, r Repository, id ID, convertedAs string) error {
	args := []string{"cat-file", "blob", id.String()}
	if convertedAs != "" {
		args = []string{"cat-file", "--filters", "--path=" + convertedAs, id.String()}
	} else if data, ok := o.read(r.Location, id); ok {
		_, err := w.Write(data)
		return err
	}
	var stderr bytes.Buffer
	cmd := r.Client().In(r.Top).command(ctx, args...)
	cmd.Stdout, cmd.Stderr = w, &stderr
	if err := cmd.Run(); err != nil && strings.Contains(stderr.String(), "smudge filter lfs failed") {
		return ErrLFSMissing
	} else if err != nil {
		return commandError(ctx, "cat-file", err, &stderr)
	}
	return nil
}
