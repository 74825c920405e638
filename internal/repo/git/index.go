package git

import (
	"context"
	"encoding/binary"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"example.com/verify/internal/repo/stamp"
)

// An IndexEntry is a file that git tracks, or a submodule.
type IndexEntry struct {
	// Path is from the top of the repository.
	Path string
	ID   ID
	Mode uint32
	// Conflict is the side of an unmerged file, from 1 to 3, or else 0.
	Conflict uint16
	// Absent tells git not to look for it in the worktree.
	Absent bool
	// Stamp is that of a file that is known to have this content, or else zero.
	Stamp stamp.Stamp
}

// SubmoduleMode is the mode of an entry whose ID is a commit of another repository.
const SubmoduleMode = 0o160000

// ModeOf returns the mode that git gives a link, or a regular file of mode 0o644 or 0o755.
func ModeOf(mode fs.FileMode) uint32 {
	if mode&fs.ModeSymlink != 0 {
		return 0o120000
	}
	return 0o100000 | uint32(mode.Perm())
}

// Index lists what the repository's index holds or, if commit is not empty, what that commit does.
func (r Repository) Index(ctx context.Context, commit string) ([]IndexEntry, error) {
	args := []string{"ls-files", "-z", "--stage", "-t"}
	if commit != "" {
		args = []string{"ls-tree", "-r", "-z", "--end-of-options", commit}
	}
	out, err := r.Client().In(r.Top).Run(ctx, args...)
	var entries []IndexEntry
	for record := range Records(out) {
		facts, path, _ := strings.Cut(record, "\t")
		// ls-files gives "H 100644 <id> 0", and ls-tree "100644 blob <id>".
		tag, mode, id, conflict := "", "", "", "0"
		switch fields := strings.Fields(facts); len(fields) {
		case 4:
			tag, mode, id, conflict = fields[0], fields[1], fields[2], fields[3]
		case 3:
			mode, id = fields[0], fields[2]
		}
		e := IndexEntry{Path: path, Absent: tag == "S", Conflict: uint16(conflict[0] - '0')}
		number, _ := strconv.ParseUint(mode, 8, 32)
		e.Mode = uint32(number)
		if e.ID, err = ParseID(id); err != nil {
			return nil, fmt.Errorf("list the tracked files: %w", err)
		}
		entries = append(entries, e)
	}
	return entries, err
}

// EncodeIndex returns an index file of version 3, as gitformat-index(5) describes it. Git itself could
// make one only by reading every file again. The entries must be in git's order.
func (f Format) EncodeIndex(entries []IndexEntry, uid, gid int) []byte {
	const extended, skipWorktree, maxNameLength = 0x4000, 0x4000, 0xfff
	put := binary.BigEndian
	data := put.AppendUint32(put.AppendUint32([]byte("DIRC"), 3), uint32(len(entries)))
	for i := range entries {
		e, start := &entries[i], len(data)
		s, second := e.Stamp, int64(time.Second)
		for _, n := range [...]int64{
			s.Ctime / second, s.Ctime % second, s.Mtime / second, s.Mtime % second,
			0, int64(s.Inode), int64(e.Mode), int64(uid), int64(gid), s.Size, // git does not compare the device
		} {
			data = put.AppendUint32(data, uint32(n))
		}
		data = e.ID.AppendTo(data)
		flags := e.Conflict<<12 | uint16(min(len(e.Path), maxNameLength))
		if e.Absent {
			data = put.AppendUint16(put.AppendUint16(data, flags|extended), skipWorktree)
		} else {
			data = put.AppendUint16(data, flags)
		}
		data = append(data, e.Path...)
		data = append(data, make([]byte, 8-(len(data)-start)%8)...)
	}
	sum := f.newHash()
	sum.Write(data)
	return sum.Sum(data)
}
