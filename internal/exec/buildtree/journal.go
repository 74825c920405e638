package buildtree

import (
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"example.com/verify/internal/files"
	"example.com/verify/internal/repo/stamp"
)

const journalVersion = 1

// A journal makes an export atomic. First every new file is written under a temporary name, where
// a failure changes nothing. Then the journal is marked as committed, and the files are renamed.
type journal struct {
	Version   int
	Committed bool
	Steps     []step
}

// A step changes one path of the project.
type step struct {
	Path string
	// Expected is the stamp of what stands there. If it has another by then, someone has edited it.
	Expected stamp.Hash
	// Temporary is the new file. With none the path is deleted, and made a folder if Folder is set.
	Temporary string
	Folder    bool
	// Prune is the highest folder above a deleted path that goes too, if it is then empty.
	Prune string

	job      *copyJob
	replaces stamp.Stamp
	// flush waits for the disk, since the file replaces a person's work.
	flush bool
}

// commit carries out the steps, unless it returns paths that were edited meanwhile.
func commit(project *os.Root, journalPath string, steps []step) (conflicts []string, err error) {
	j := journal{Version: journalVersion, Steps: steps}
	d, links, id := disk{project}, map[string]bool{}, rand.Text()[:10]
	for i := range steps {
		folder := path.Dir(steps[i].Path)
		for d.throughLink(folder, links) {
			folder = path.Dir(folder)
		}
		if steps[i].job != nil {
			steps[i].Temporary = path.Join(folder, fmt.Sprintf(".verify-%s-%d.tmp", id, i))
		}
	}
	if err = j.save(journalPath); err == nil {
		err = j.prepare(project)
	}
	for _, s := range steps {
		if s.Expected != emptyFolder && s.Expected != 0 && !s.isAsExpected(project) {
			conflicts = append(conflicts, s.Path)
		}
	}
	if err == nil && len(conflicts) == 0 {
		j.Committed = true
		if err = j.save(journalPath); err != nil {
			j.Committed = false
		}
	}
	if err = errors.Join(err, j.finish(project, journalPath)); err != nil {
		return nil, fmt.Errorf("copy its writes to the project: %w", err)
	}
	return conflicts, nil
}

func (j *journal) save(path string) error {
	return files.FillPrivate(path, func(file *os.File) error { return gob.NewEncoder(file).Encode(j) })
}

func (j *journal) prepare(project *os.Root) error {
	for _, s := range j.Steps {
		if s.job == nil {
			continue
		}
		fill := s.job.fill
		s.job.fill = func(file *os.File) error {
			err := fill(file)
			if s.replaces.Exists() && s.replaces.Mode.IsRegular() {
				_ = file.Chmod(s.job.mode.Perm()) // whatever the umask
			}
			// Root must not take a file from the person whose checkout it is.
			folder := filepath.Dir(filepath.Join(project.Name(), s.Temporary))
			copyOwner(file, filepath.Join(project.Name(), s.Path), folder)
			if err == nil && s.flush {
				err = file.Sync()
			}
			return err
		}
		create := func() error { return s.job.create(project, s.Temporary) }
		if err := withWritable(project, path.Dir(s.Temporary), create); err != nil {
			return err
		}
	}
	return nil
}

// FinishExport completes or undoes an export that was killed. With no journal it does nothing.
func FinishExport(projectDir, journalPath string) error {
	file, err := os.Open(journalPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var j journal
	err = gob.NewDecoder(file).Decode(&j)
	file.Close()
	if err != nil {
		return os.Remove(journalPath)
	}
	if j.Version != journalVersion {
		return fmt.Errorf("%s has format %d, and this verify reads %d; upgrade verify",
			journalPath, j.Version, journalVersion)
	}
	project, err := os.OpenRoot(projectDir)
	if err != nil {
		return err
	}
	defer project.Close()
	return j.finish(project, journalPath)
}

// finish can be repeated: a step that was done, or whose path has been edited since, is passed over.
func (j *journal) finish(project *os.Root, journalPath string) error {
	var failures []error
	if j.Committed {
		// New files come first, so that one which was moved is never under neither name. Those
		// that a deletion must make way for get their turn afterwards.
		for _, s := range j.Steps {
			_ = s.place(project)
		}
		for _, s := range slices.Backward(j.Steps) {
			if s.Temporary == "" {
				failures = append(failures, s.remove(project))
			}
		}
		for _, s := range j.Steps {
			failures = append(failures, s.place(project))
		}
	}
	for _, s := range j.Steps {
		if s.Temporary != "" {
			_ = withWritable(project, path.Dir(s.Temporary), func() error { return project.Remove(s.Temporary) })
		}
	}
	_ = os.Remove(journalPath)
	return errors.Join(failures...)
}

func (s step) isAsExpected(project *os.Root) bool {
	return diskFile{stamp: stamp.OfLink(filepath.Join(project.Name(), s.Path))}.hash() == s.Expected
}

func (s step) remove(project *os.Root) error {
	if s.Expected != 0 && s.isAsExpected(project) {
		if s.Expected == emptyFolder {
			removeEmptyFolders(project, s.Path)
		} else {
			remove := func() error { return project.Remove(s.Path) }
			if err := withWritable(project, path.Dir(s.Path), remove); err != nil {
				return err
			}
		}
	}
	s.prune(project)
	return nil
}

// prune removes the folders that a removal has left empty.
func (s step) prune(project *os.Root) {
	for name := s.Path; name != s.Prune && path.Dir(name) != "."; {
		name = path.Dir(name)
		if !stamp.OfLink(filepath.Join(project.Name(), name)).Mode.IsDir() || project.Remove(name) != nil {
			return
		}
	}
}

func (s step) place(project *os.Root) error {
	d := disk{project}
	if s.Folder {
		return d.makeFolder(s.Path, map[string]bool{})
	}
	if s.Temporary == "" || !stamp.OfLink(filepath.Join(project.Name(), s.Temporary)).Exists() {
		return nil // it was done before
	}
	if s.Expected == emptyFolder {
		removeEmptyFolders(project, s.Path)
		s.Expected = 0
	}
	if !s.isAsExpected(project) {
		return nil
	}
	if err := d.makeFolder(path.Dir(s.Path), map[string]bool{}); err != nil {
		return err
	}
	return withWritable(project, path.Dir(s.Path), func() error { return project.Rename(s.Temporary, s.Path) })
}

func removeEmptyFolders(project *os.Root, folder string) {
	if !stamp.OfLink(filepath.Join(project.Name(), folder)).Mode.IsDir() {
		return
	}
	entries, _ := fs.ReadDir(project.FS(), folder)
	for _, entry := range entries {
		removeEmptyFolders(project, path.Join(folder, entry.Name()))
	}
	_ = project.Remove(folder)
}

// withWritable lets a change through in a folder of the user's own that is read-only.
func withWritable(project *os.Root, folder string, change func() error) error {
	err := change()
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	info, statErr := project.Stat(folder)
	if statErr != nil || project.Chmod(folder, info.Mode()|0o700) != nil {
		return err
	}
	return errors.Join(change(), project.Chmod(folder, info.Mode()))
}
