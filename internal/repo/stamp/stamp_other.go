//go:build !unix

package stamp

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Of stamps what a path leads to.
func Of(path string) Stamp { return fromInfo(os.Stat(path)) }

// OfLink is [Of], but does not follow a final link.
func OfLink(path string) Stamp { return fromInfo(os.Lstat(path)) }

// OfFile stamps an open file.
func OfFile(file *os.File) Stamp { return fromInfo(file.Stat()) }

// In returns [OfLink] for paths below an open folder.
func In(dir *os.File) func(path string) Stamp {
	return func(path string) Stamp { return OfLink(filepath.Join(dir.Name(), path)) }
}

// fromInfo has no change time to give, so no stamp is ever settled.
func fromInfo(info fs.FileInfo, err error) Stamp {
	if err != nil {
		return Stamp{}
	}
	return Stamp{Mtime: info.ModTime().UnixNano(), Size: info.Size(), Mode: info.Mode()}
}
