package snapshot

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"time"

	"example.com/verify/internal/repo/git"
	"example.com/verify/internal/repo/stamp"
)

// A stored snapshot is this line, its fields in the order of encode, and a
// checksum. Every run reads one, so the format is plain and needs no reflection.
const header = "verify snapshot 1\n"

var errUnusable = errors.New("it is damaged, or from another version of verify")

// encode stores a snapshot, and a label that decode hands back.
func encode(s *Snapshot, label string) []byte {
	e := encoder{append(make([]byte, 0, 1024+128*len(s.files)), header...)}
	e.text(label)
	e.text(s.listing.head)
	e.text(s.listing.control)
	e.number(s.taken.UnixNano())
	e.stamps(s.listing.stamps)
	e.number(int64(len(s.listing.ignored)))
	for _, path := range s.listing.ignored {
		e.text(path)
	}
	e.number(int64(len(s.files)))
	for i, f := range s.files {
		e.text(f.Path)
		e.text(string(f.ID.Bytes()))
		flags := int64(f.Mode) << 1
		if f.Tracked {
			flags |= 1
		}
		e.number(flags)
		e.stamp(s.stamps[i])
	}
	return e.withChecksum()
}

func decode(data []byte) (s *Snapshot, label string, err error) {
	d := newDecoder(data, header)
	label = d.text()
	l := &listing{head: d.text(), control: d.text()}
	s = &Snapshot{Head: l.head, listing: l, taken: time.Unix(0, d.number())}
	l.stamps = d.stamps()
	l.ignored = make([]string, d.count())
	for i := range l.ignored {
		l.ignored[i] = d.text()
	}
	s.files = make([]File, d.count())
	s.stamps = make([]stamp.Stamp, len(s.files))
	for i := range s.files {
		f := &s.files[i]
		f.Path = d.text()
		f.ID = git.IDFrom(d.text())
		flags := d.number()
		f.Mode, f.Tracked = fs.FileMode(flags>>1), flags&1 != 0
		s.stamps[i] = d.stamp()
	}
	if !d.done() {
		return nil, "", errUnusable
	}
	return s, label, nil
}

type encoder struct{ data []byte }

func (e *encoder) number(n int64) { e.data = binary.AppendVarint(e.data, n) }

func (e *encoder) text(s string) {
	e.number(int64(len(s)))
	e.data = append(e.data, s...)
}

func (e *encoder) stamp(s stamp.Stamp) {
	for _, n := range [...]int64{s.Ctime, s.Mtime - s.Ctime, s.Size, int64(s.Inode), int64(s.Mode)} {
		e.number(n)
	}
}

func (e *encoder) stamps(set stamp.Set) {
	e.number(set.Since.UnixNano())
	e.number(int64(len(set.Files)))
	for _, w := range set.Files {
		e.text(w.Path)
		e.stamp(w.Stamp)
	}
}

// withChecksum returns the data with its checksum.
func (e *encoder) withChecksum() []byte {
	return binary.BigEndian.AppendUint32(e.data, crc32.ChecksumIEEE(e.data))
}

// A decoder gives zero values once it has failed.
type decoder struct {
	data   []byte
	texts  string // data again, for strings to share
	at     int
	failed bool
}

func newDecoder(data []byte, header string) *decoder {
	end := len(data) - crc32.Size
	if end < len(header) || !bytes.HasPrefix(data, []byte(header)) ||
		crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return &decoder{failed: true}
	}
	return &decoder{data: data[:end], texts: string(data[:end]), at: len(header)}
}

// done reports whether all was read, and nothing is left.
func (d *decoder) done() bool { return !d.failed && d.at == len(d.data) }

func (d *decoder) stamps() stamp.Set {
	set := stamp.Set{Since: time.Unix(0, d.number()), Files: make([]stamp.File, d.count())}
	for i := range set.Files {
		set.Files[i] = stamp.File{Path: d.text(), Stamp: d.stamp()}
	}
	return set
}

func (d *decoder) number() int64 {
	n, size := binary.Varint(d.data[d.at:])
	if size <= 0 || d.failed {
		d.failed = true
		return 0
	}
	d.at += size
	return n
}

// count reads a number of things, each of which takes a byte or more.
func (d *decoder) count() int {
	n := d.number()
	if n < 0 || n > int64(len(d.data)-d.at) {
		d.failed = true
		return 0
	}
	return int(n)
}

func (d *decoder) text() string {
	n := d.count()
	d.at += n
	return d.texts[d.at-n : d.at]
}

func (d *decoder) stamp() stamp.Stamp {
	ctime := d.number()
	return stamp.Stamp{
		Ctime: ctime, Mtime: ctime + d.number(), Size: d.number(),
		Inode: uint64(d.number()), Mode: fs.FileMode(d.number()),
	}
}

// Marshal returns the snapshot's list of files, for [Unmarshal].
func (s *Snapshot) Marshal() []byte { return encode(s, "") }

// Unmarshal returns a snapshot that can be compared with others, and whose files cannot be read.
func Unmarshal(data []byte) (*Snapshot, error) {
	s, _, err := decode(data)
	return s, err
}
