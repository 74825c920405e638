package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/sourcegraph/conc"

	"example.com/verify/internal/files"
)

// IgnoreRules answers whether the ignore rules of one repository match a path.
// Set the exported fields, and call Close after the last Match.
//
// One `git check-ignore` gives the answers, so they are git's to the letter.
// It works in a mirror of the project that holds only .gitignore files. There
// they can be replaced, and no link or FIFO lies in its way.
type IgnoreRules struct {
	Repository   Repository
	ExcludesFile string
	// Standalone takes only the .gitignore files of the project root, and those below it.
	Standalone bool
	// Overlay may be nil. Its .gitignore files replace the project's own.
	Overlay fs.FS
	// TempDir makes a folder for the mirror.
	TempDir func() (string, error)

	scratch  string
	prefix   string // of the project root in the mirror
	mirrored map[string]bool
	cmd      *exec.Cmd
	stdin    io.WriteCloser
	stdout   *bufio.Reader
	stderr   bytes.Buffer
}

// Match takes paths from the project root, with a final slash on a folder. It takes
// no account of what is tracked.
func (m *IgnoreRules) Match(ctx context.Context, paths []string) ([]bool, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	if m.cmd == nil {
		if err := m.start(ctx); err != nil {
			return nil, err
		}
	}
	var questions bytes.Buffer
	for _, path := range paths {
		path = m.prefix + path
		if err := m.mirror(path[:strings.LastIndexByte(path, '/')+1]); err != nil {
			return nil, err
		}
		name, isFolder := strings.CutSuffix(path, "/")
		if isFolder {
			if err := os.MkdirAll(m.inMirror(name), 0o700); err != nil {
				return nil, err
			}
		}
		questions.WriteString("./" + name + "\x00") // a leading colon would start a pathspec's magic
	}

	var writer conc.WaitGroup
	defer writer.Wait()
	writer.Go(func() { _, _ = questions.WriteTo(m.stdin) }) // a failure shows in the answers
	matched := make([]bool, len(paths))
	for i := range matched {
		var err error
		if matched[i], err = m.answer(); err != nil {
			return nil, commandError(ctx, "check-ignore", errors.Join(m.cmd.Wait(), err), &m.stderr)
		}
	}
	return matched, nil
}

// TreatedAsFolder reports whether git may have judged a file as a folder,
// because other questions named one in its place.
func (m *IgnoreRules) TreatedAsFolder(path string) bool {
	return m.mirrored[m.prefix+path+"/"]
}

// answer reads four fields: the file, line and text of a rule, and the path.
func (m *IgnoreRules) answer() (matched bool, err error) {
	for field := range 4 {
		text, err := m.stdout.ReadString(0)
		if err != nil {
			return false, err
		}
		if field == 2 {
			matched = text[0] != 0 && text[0] != '!'
		}
	}
	return matched, nil
}

func (m *IgnoreRules) start(ctx context.Context) (err error) {
	if m.scratch, err = m.TempDir(); err != nil {
		return err
	}
	m.prefix, m.mirrored = m.Repository.Prefix, map[string]bool{}
	gitDir := m.Repository.GitDir
	if !m.Repository.Exists() || m.Standalone {
		m.prefix, gitDir = "", m.scratch
		err = errors.Join( // the least that git takes for a repository
			os.Mkdir(filepath.Join(gitDir, "objects"), 0o700),
			os.Mkdir(filepath.Join(gitDir, "refs"), 0o700),
			os.WriteFile(filepath.Join(gitDir, "HEAD"), []byte("ref: refs/heads/main\n"), 0o600))
	}
	tree := m.inMirror("")
	if err = errors.Join(err, os.Mkdir(tree, 0o700)); err != nil {
		return err
	}
	excludes := m.ExcludesFile
	if m.Standalone {
		excludes = "" // it may be what ignores the project
	}
	cmd := m.Repository.git.In(tree).With("GIT_DIR="+gitDir, "GIT_WORK_TREE="+tree).command(ctx,
		"-c", "core.excludesFile="+excludes,
		"check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching")
	cmd.Stderr = &m.stderr
	if m.stdin, err = cmd.StdinPipe(); err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	m.cmd, m.stdout = cmd, bufio.NewReader(stdout)
	return nil
}

// Close ends git, and removes the mirror.
func (m *IgnoreRules) Close() {
	if m.cmd != nil {
		m.stdin.Close()
		_ = m.cmd.Wait() // its status only says whether anything matched
	}
	if m.scratch != "" {
		os.RemoveAll(m.scratch)
	}
}

func (m *IgnoreRules) inMirror(path string) string {
	return filepath.Join(m.scratch, "tree", filepath.FromSlash(path))
}

// mirror copies the .gitignore of a folder, and of those above it.
func (m *IgnoreRules) mirror(folder string) error {
	for ; !m.mirrored[folder]; folder = Parent(folder) {
		m.mirrored[folder] = true
		text := m.read(folder + ".gitignore")
		if len(text) == 0 {
			continue
		}
		if err := os.MkdirAll(m.inMirror(folder), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(m.inMirror(folder+".gitignore"), text, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// read returns the rules for a path of the mirror. As for git, a link or a
// file that cannot be read holds none.
func (m *IgnoreRules) read(path string) (text []byte) {
	onDisk := filepath.Join(m.Repository.Top, filepath.FromSlash(path))
	if below, inProject := strings.CutPrefix(path, m.prefix); inProject {
		path = below
		onDisk = filepath.Join(m.Repository.Root(), filepath.FromSlash(path))
		if m.Overlay != nil {
			if info, err := fs.Lstat(m.Overlay, path); err == nil {
				if info.Mode().IsRegular() {
					text, _ = fs.ReadFile(m.Overlay, path)
				}
				return text
			}
		}
	}
	if info, err := os.Lstat(onDisk); err == nil && info.Mode().IsRegular() {
		text, _ = files.ReadRegular(onDisk)
	}
	return text
}

// Parent returns the folder of a path or folder: "a/" for "a/b" and for "a/b/", and "" for "a".
func Parent(path string) string {
	return path[:strings.LastIndexByte(strings.TrimSuffix(path, "/"), '/')+1]
}
