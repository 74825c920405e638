package buildtree

import (
	"bytes"
	"path/filepath"
	"strings"

	"example.com/verify/internal/glob"
)

// levelsAbove is how many folders above the top of the repository a tree has, for relative reads.
const levelsAbove = 2

// A Layout says where a tree is, and what it is a copy of. All paths are absolute.
type Layout struct {
	// Dir holds the whole tree. Top is the top of its repository, and Root the project's folder in it.
	Dir, Top, Root string
	// Project and ProjectTop are the person's Root and Top.
	Project, ProjectTop string
	// InPlace means that commands find Root at the path Project.
	InPlace bool
}

// newLayout gives the tree the last folders of the project's own path.
func newLayout(dir, top, prefix string, inPlace bool) Layout {
	separator := string(filepath.Separator)
	names := strings.Split(strings.Trim(top[len(filepath.VolumeName(top)):], separator), separator)
	l := Layout{Dir: dir, ProjectTop: top, Project: filepath.Join(top, prefix), InPlace: inPlace}
	l.Top = filepath.Join(dir, filepath.Join(names[max(0, len(names)-1-levelsAbove):]...))
	l.Root = filepath.Join(l.Top, prefix)
	return l
}

func (l Layout) indexPath() string { return l.Dir + ".index" }

// VisibleRoot returns the path at which commands find Root.
func (l Layout) VisibleRoot() string {
	if l.InPlace {
		return l.Project
	}
	return l.Root
}

// ToTree makes the project's path, wherever it stands in a text, the tree's.
func (l Layout) ToTree(text string) string { return string(movePath([]byte(text), l.Project, l.Root)) }

// ToProject is the reverse of [Layout.ToTree].
func (l Layout) ToProject(text string) string { return strings.ReplaceAll(text, l.Root, l.Project) }

// movePath replaces a folder where it is a whole path or the start of one. So /app stays in /srv/app and /apple.
func movePath(text []byte, from, to string) []byte {
	inName := func(at int) bool {
		if at < 0 || at >= len(text) {
			return false
		}
		c := text[at]
		return c >= 0x80 || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || strings.IndexByte("._-", c) >= 0
	}
	var moved []byte
	done := 0
	for at := 0; ; at++ {
		next := bytes.Index(text[at:], []byte(from))
		if next < 0 {
			return append(moved, text[done:]...)
		}
		at += next
		if at >= done && !inName(at-1) && !inName(at+len(from)) {
			moved, done = append(append(moved, text[done:at]...), to...), at+len(from)
		}
	}
}

// MayEmbedProjectPath reports whether a file is one in which installers write the project's own path:
// a launcher, or what makes Python import a folder.
func MayEmbedProjectPath(name string) bool {
	base := name[strings.LastIndexByte(name, '/')+1:]
	if strings.Contains(name, "/site-packages/") {
		return glob.Set{"*.pth", "*.egg-link", "_*editable*.py"}.Match(base)
	}
	folder := strings.TrimSuffix(name, "/"+base)
	return strings.HasSuffix(folder, "/bin") || strings.HasSuffix(folder, "/.bin") ||
		strings.HasSuffix(folder, "/Scripts")
}
