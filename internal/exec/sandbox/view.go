package sandbox

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/environ"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/toolneeds"
)

// A view is all that a confined command may touch, whatever the level. Making
// one changes nothing on disk.
type view struct {
	root  string
	tools []toolneeds.Tool
	// home is the caller's home folder as HOME names it, or empty.
	home string
	// grants have no link in their paths. The links that lead to them are in links.
	grants []grant
	links  []link
	// aliases lead from the names under which things were asked for to their grants.
	aliases []link
	// files stand in for settings that cannot be shown as they are.
	files []standIn
	// withheld are the settings whose credentials the command is not given.
	withheld []string
	// secrets are not to be read, though they may lie in a grant.
	secrets []string
	// seen remembers each path looked at: a link's target, or "" for anything else.
	seen map[string]string
}

type grant struct {
	path  string
	right right
}

// A right says what may be done with a grant. Of two for one path, the greater counts.
type right int

const (
	// private is a folder of ours that stands in for one of the host's.
	private right = iota
	read
	connect
	write
	project
	// sealed is read-only, even inside a folder that is not.
	sealed
)

type link struct{ path, target string }

// A standIn is a file that we make. Path is name with its links resolved.
type standIn struct {
	name, path string
	data       []byte
}

// maxLinks is how many links the kernel follows in one path.
const maxLinks = 40

func newView(j *job) *view {
	v := j.shared.copyFor(j)
	v.showProjectTools(j)
	v.show(j.Root, project)
	for _, path := range j.relocated(j.Reads) {
		v.show(path, read)
	}
	if j.Tree == nil {
		v.showGit(j)
	} else {
		v.showTree(j)
	}
	for _, path := range j.caches() {
		v.show(path, write)
	}
	v.sealGitInCaches(j)
	for _, path := range j.relocated(j.Sockets) {
		v.show(path, connect)
	}
	for _, path := range j.Hidden {
		v.hide(path)
	}
	// What `reads` names is shown as it is.
	for _, path := range j.relocated(j.Reads) {
		asked := realPath(path)
		v.secrets = slices.DeleteFunc(v.secrets, func(secret string) bool { return glob.Within(secret, asked) })
		v.files = slices.DeleteFunc(v.files, func(f standIn) bool { return f.path == asked })
	}
	return v
}

func (j *job) home() string {
	if home := environ.Get(j.host.Env, "HOME"); filepath.IsAbs(home) {
		return filepath.Clean(home)
	}
	return ""
}

// project returns the project's own folder.
func (j *job) project() string {
	if j.Tree != nil {
		return j.Tree.Project
	}
	return j.Root
}

// caches returns the folders that the command may write, none of which lies in the repository.
func (j *job) caches() []string {
	return slices.DeleteFunc(j.relocated(j.Caches), j.isOfGit)
}

// relocated adds to paths the places to which the user has moved them.
// It drops those that a link leads out of the project, since anyone who can edit
// the project could make that link.
func (j *job) relocated(paths []string) []string {
	var all []string
	for _, path := range paths {
		if glob.Within(j.project(), path) && !glob.Within(j.project(), realPath(path)) {
			continue
		}
		all = append(all, path)
		for _, m := range j.moves() {
			if moved, ok := m.follow(path); ok {
				all = append(all, moved)
			}
		}
	}
	return all
}

// sealPolicy keeps the HCL from a command that writes in the project itself.
func (v *view) sealPolicy(j *job) {
	if j.ReadOnly || j.Tree != nil {
		return
	}
	entries, _ := os.ReadDir(j.Root)
	for _, entry := range entries {
		if name := entry.Name(); entry.Type().IsRegular() && dsl.IsConfigFile(name) {
			v.show(filepath.Join(j.Root, name), sealed)
		}
	}
}

func (j *job) writable(g grant) bool {
	return g.right == write || g.right == project && !j.ReadOnly
}

// show grants a right to a path, if it exists.
func (v *view) show(path string, r right) {
	resolved, links, ok := v.resolve(path)
	if !ok {
		return
	}
	if resolved == "/" {
		// The root cannot be covered, and its /dev, /proc and /tmp stay ours.
		entries, _ := os.ReadDir(resolved)
		for _, entry := range entries {
			if !listed("dev proc run tmp", entry.Name()) && realPath("/"+entry.Name()) != "/" {
				v.show("/"+entry.Name(), r)
			}
		}
		return
	}
	v.grants = append(v.grants, grant{resolved, r})
	v.links = append(v.links, links...)
	v.aliases = append(v.aliases, link{filepath.Clean(path), resolved})
}

func (v *view) hide(path string) {
	if resolved, _, ok := v.resolve(path); ok && !slices.Contains(v.secrets, resolved) {
		v.secrets = append(v.secrets, resolved)
	}
}

// resolve is filepath.EvalSymlinks that also returns the links on the way, and
// looks at each shared parent only once.
func (v *view) resolve(path string) (resolved string, links []link, ok bool) {
	if !filepath.IsAbs(path) {
		return "", nil, false
	}
	resolved = "/"
	for rest := strings.Split(path, "/"); len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		target, err := v.readLink(next)
		switch {
		case err != nil || len(links) > maxLinks:
			return "", nil, false
		case target == "":
			resolved = next
			continue
		case filepath.IsAbs(target):
			resolved = "/"
		}
		links = append(links, link{next, target})
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved, links, true
}

func (v *view) readLink(path string) (string, error) {
	if target, ok := v.seen[path]; ok {
		return target, nil
	}
	target := ""
	info, err := os.Lstat(path)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		target, err = os.Readlink(path)
	}
	if err == nil {
		v.seen[path] = target
	}
	return target, err
}

// layers returns the grants, with some more, so that each comes after those
// that contain it, and without any that would add nothing.
func (v *view) layers(more ...grant) []grant {
	all := slices.Concat(v.grants, more)
	byPath := func(a, b grant) int { return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(b.right, a.right)) }
	slices.SortFunc(all, byPath)
	all = slices.CompactFunc(all, func(a, b grant) bool { return a.path == b.path })
	var kept []grant
	for _, g := range all {
		if outer, ok := innermost(kept, g.path); !ok || outer.right == private || g.right != read {
			kept = append(kept, g)
		}
	}
	return kept
}

// innermost returns the grant that decides for path.
func innermost(grants []grant, path string) (found grant, ok bool) {
	for _, g := range grants {
		if glob.Within(g.path, path) && len(g.path) >= len(found.path) {
			found, ok = g, true
		}
	}
	return found, ok
}

// shows reports whether path is the host's own in these grants.
func shows(grants []grant, path string) bool {
	g, ok := innermost(grants, path)
	return ok && g.right != private
}
