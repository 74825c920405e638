package buildtree

import (
	"bufio"
	"encoding/gob"
	"hash/fnv"
	"os"
	"slices"

	"example.com/verify/internal/files"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/stamp"
)

// indexVersion is the format of an index. A tree with any other is built anew.
const indexVersion = 1

// An index says what each file of a tree is, and what each stage left there.
type index struct {
	Version int
	// Seen is the path at which commands saw the tree. Their outputs may hold that path.
	Seen   string
	Files  map[string]entry
	Stages map[string]*stageRecord
	// Dependencies identifies the person's dependencies as they were copied.
	Dependencies uint64
	// Exported holds the stamps of the ignored files that stages have written to the project, as we left them.
	Exported     map[string]stamp.Hash
	Repositories map[string]repositoryRecord
	View         gitView
	// StaleTimes means that sources were put back since git's index was written for a commit.
	StaleTimes bool

	dirty bool
}

// An entry is a file, a link, or a folder that was empty when it was made.
type entry struct {
	// Origin identifies the project's version of the file. It is empty if the project has none.
	Origin string
	// Stamp is that of the tree's file. It is zero if there is none, as when its owner deleted it.
	Stamp stamp.Hash
	// Owner is the stage that made or changed it, or empty.
	Owner string
	// Suspect means that a run that failed wrote it, and so may have left it half done.
	Suspect bool
}

// A stageRecord is what is remembered of a stage that has run in the tree.
type stageRecord struct {
	Definition string
	Outputs    glob.Set
	// Key is that of the run that left its files, while they are all as it left them.
	Key      string
	HasFiles bool
	// Whole means that no other stage has changed its files since its last run.
	Whole bool
	// Invalid means that its files must go before it runs again.
	Invalid bool
	// EditedSources means that its last run changed a source. It will not find that change again, while its outputs
	// may say that it has been made. So they must go if it runs again, though its result may still be used.
	EditedSources bool
	// Cleared are the files of its last run that [Tree.ClearAhead] has removed.
	Cleared []string
	// Regenerated holds the origins of the sources that it wrote again as they were. An edit of one by hand
	// makes its outputs stale, since a build from nothing would undo that edit.
	Regenerated map[string]string
	// Sources and Built are the files that went into its outputs: the project's, and other stages'.
	Sources, Built pathSet
	// Versions holds the origin of each source when the stage last read it, since it started without outputs.
	Versions map[string]string
	// Exports are the ignored files that it has written to the project, and ExportKey the key of the last run that did.
	Exports   map[string]bool
	ExportKey string
}

// loadIndex returns an empty index for one that is missing, damaged, or of a tree that was seen elsewhere.
func loadIndex(path, seen string) *index {
	ix := &index{}
	if file, _, err := files.OpenRegular(path); err == nil {
		defer file.Close()
		if gob.NewDecoder(bufio.NewReaderSize(file, 64<<10)).Decode(ix) != nil {
			ix.Version = 0
		}
	}
	if ix.Version != indexVersion || ix.Seen != seen {
		ix = &index{Version: indexVersion, Seen: seen, dirty: true}
	}
	if ix.Files == nil {
		ix.Files = map[string]entry{}
	}
	if ix.Exported == nil {
		ix.Exported = map[string]stamp.Hash{}
	}
	if ix.Stages == nil {
		ix.Stages = map[string]*stageRecord{}
	}
	return ix
}

func (ix *index) save(path string) error {
	if !ix.dirty {
		return nil
	}
	ix.dirty = false
	return files.FillPrivate(path, func(file *os.File) error { return gob.NewEncoder(file).Encode(ix) })
}

func (ix *index) set(name string, e entry) {
	ix.Files[name], ix.dirty = e, true
}

func (ix *index) drop(name string) {
	delete(ix.Files, name)
	ix.dirty = true
}

// clearKey notes that a stage's files are no longer all as it left them.
func (ix *index) clearKey(stage string) {
	if r := ix.Stages[stage]; r != nil {
		r.Key, r.Whole, ix.dirty = "", false, true
	}
}

func (ix *index) invalidate(stage string) {
	if r := ix.Stages[stage]; r != nil {
		r.Key, r.Whole, r.Invalid, ix.dirty = "", false, true, true
	}
}

// A pathSet is a sorted list of the hashes of paths.
type pathSet []uint64

func hashPath(name string) uint64 {
	sum := fnv.New64a()
	sum.Write([]byte(name))
	return sum.Sum64()
}

func (s pathSet) has(name string) bool {
	_, ok := slices.BinarySearch(s, hashPath(name))
	return ok
}

func (s pathSet) sorted() pathSet {
	slices.Sort(s)
	return slices.Compact(s)
}
