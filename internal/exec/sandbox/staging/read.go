package staging

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"

	"example.com/verify/result"
)

// A reader walks the upper folder, and the same paths of the project beside it.
type reader struct {
	*Layer
	project *tree
	// inodes holds each file with several names, as it was before we made it readable.
	inodes map[uint64]fs.FileInfo
	// strays are added files that began as a copy of one in the project. They were
	// renamed, which displaces that file, or else someone has deleted the original.
	strays    []string
	displaced bool
	buffers   [2][32 << 10]byte
}

func (r *reader) read() error {
	if _, err := r.stage("."); err != nil {
		return err
	}
	if err := r.folder(".", false); err != nil {
		return err
	}
	for _, name := range r.strays {
		r.existed[name] = !r.displaced
	}
	return nil
}

// folder reads a staged folder. An opaque one stands in place of the project's, not on top of it.
func (r *reader) folder(dir string, opaque bool) error {
	entries, err := os.ReadDir(r.source(dir))
	if err != nil {
		return err
	}
	present := make(map[string]bool, len(entries))
	for _, entry := range entries {
		present[entry.Name()] = true
		if err := r.entry(path.Join(dir, entry.Name()), opaque); err != nil {
			return err
		}
	}
	if opaque {
		return r.deleteChildren(dir, present)
	}
	return nil
}

func (r *reader) entry(name string, opaque bool) error {
	staged, err := r.stage(name)
	if err != nil {
		return err
	}
	old, err := r.project.lstat(name)
	if err != nil {
		return err
	}
	if isSpecial(staged) { // A whiteout is a device, and a socket hides a file just as well.
		if old == nil || old.Mode().Type() == staged.Mode().Type() {
			return nil
		}
		return r.delete(name, old)
	}
	if old != nil && old.IsDir() != staged.IsDir() {
		if err := r.delete(name, old); err != nil {
			return err
		}
		old = nil
	}
	if !staged.IsDir() {
		r.file(name, staged, old)
		return nil
	}
	r.existed[name] = wasCopiedUp(r.source(name)) // An overlay cannot rename a folder of the project.
	if old == nil {
		r.add(Change{Path: name, Kind: result.Added, Dir: true})
	} else if keptMode(old) != keptMode(staged) {
		r.add(Change{Path: name, Kind: result.Modified, Dir: true})
	}
	replaced, err := isOpaque(r.source(name))
	if err != nil {
		return err
	}
	return r.folder(name, opaque || replaced)
}

// stage records a staged path, and lets us read it whatever mode the command gave it.
func (r *reader) stage(name string) (fs.FileInfo, error) {
	info, err := os.Lstat(r.source(name))
	if err != nil || isSpecial(info) {
		return info, err
	}
	r.staged[name] = info
	need := fs.FileMode(0o400)
	if info.IsDir() {
		need = 0o700
	} else if node := inodeOf(info); node.links > 1 {
		if first, ok := r.inodes[node.number]; ok {
			r.staged[name] = renamed{first, info.Name()}
			return first, nil
		}
		r.inodes[node.number] = info
	}
	if isLink(info) || info.Mode()&need == need {
		return info, nil
	}
	return info, os.Chmod(r.source(name), info.Mode()|need)
}

type renamed struct {
	fs.FileInfo
	name string
}

func (r renamed) Name() string { return r.name }

func (r *reader) file(name string, staged, old fs.FileInfo) {
	copied := wasCopiedUp(r.source(name))
	if old != nil {
		r.displaced = r.displaced || !copied
		r.add(Change{Path: name, Kind: result.Modified, Same: r.same(name, staged, old)})
		return
	}
	if copied && inodeOf(staged).links == 1 {
		r.strays = append(r.strays, name)
	}
	r.add(Change{Path: name, Kind: result.Added})
}

func (r *reader) add(c Change) { r.Changes = append(r.Changes, c) }

func (r *reader) delete(name string, old fs.FileInfo) error {
	r.add(Change{Path: name, Kind: result.Deleted, Dir: old.IsDir()})
	if old.IsDir() {
		return r.deleteChildren(name, nil)
	}
	r.displaced = true
	return nil
}

func (r *reader) deleteChildren(dir string, except map[string]bool) error {
	names, err := r.project.list(dir)
	if err != nil {
		return err
	}
	for _, base := range names {
		if except[base] {
			continue
		}
		name := path.Join(dir, base)
		old, err := r.project.lstat(name)
		if old != nil {
			err = r.delete(name, old)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// same compares a staged file with the project's. One that cannot be read counts as different.
func (r *reader) same(name string, staged, old fs.FileInfo) bool {
	if staged.Mode() != old.Mode() || staged.Size() != old.Size() {
		return false
	}
	dir, err := r.project.enter(path.Dir(name))
	if err != nil {
		return false
	}
	if isLink(staged) {
		a, errA := os.Readlink(r.source(name))
		b, errB := dir.Readlink(path.Base(name))
		return errA == nil && errB == nil && a == b
	}
	a, err := os.Open(r.source(name))
	if err != nil {
		return false
	}
	defer a.Close()
	b, err := dir.OpenFile(path.Base(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer b.Close()
	return r.sameBytes(a, b)
}

func (r *reader) sameBytes(a, b io.Reader) bool {
	for {
		n, errA := io.ReadFull(a, r.buffers[0][:])
		m, errB := io.ReadFull(b, r.buffers[1][:])
		if !bytes.Equal(r.buffers[0][:n], r.buffers[1][:m]) {
			return false
		}
		if errA != nil || errB != nil {
			return isEnd(errA) && isEnd(errB)
		}
	}
}

func isEnd(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }
