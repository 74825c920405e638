package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/verify/internal/exec/sandbox/helper"
	"example.com/verify/internal/glob"
)

// spareHome is the home of a command whose caller has none that can be covered.
const spareHome = "/run/home"

// mounts lays the view out as a new root, with a home and a /tmp of its own.
func (v *view) mounts(j *job) ([]helper.Mount, error) {
	home, err := v.placeHome(j)
	if err != nil {
		return nil, err
	}
	sources := map[string]string{"/tmp": filepath.Join(j.Scratch, "tmp"), home: j.privateHome()}
	// If `reads` shows the real home, no mount point can be made in it.
	realHome := slices.ContainsFunc(v.grants, func(g grant) bool { return g.path == home })
	if j.HomeCache != "" && (!realHome || isFolder(home+"/.cache")) {
		sources[home+"/.cache"] = j.HomeCache
	}
	if glob.Within("/var/tmp", j.project()) {
		sources["/var/tmp"] = filepath.Join(j.Scratch, "var-tmp")
	}
	var own []grant
	for path, source := range sources {
		if err := makeFolders(source); err != nil {
			return nil, err
		}
		own = append(own, grant{path, private})
	}
	j.provide("TMPDIR", "/tmp")
	v.provideFolders(j, home+"/.cache", true)
	// A project below the top of its repository is a mount of its own, at which git would stop looking.
	j.provide("GIT_DISCOVERY_ACROSS_FILESYSTEM", "1")
	if !j.Network.Open {
		v.provideOwnName()
	}
	v.sealPolicy(j)
	layers := v.layers(own...)
	// Our own folders are covered where a grant would show them.
	for _, dir := range []string{realPath(j.host.StateDir), realPath(j.host.BuildDir)} {
		if dir != j.Root && shows(layers, dir) && isFolder(dir) {
			own = append(own, grant{dir, private})
			layers = v.layers(own...)
		}
	}
	j.shown = layers

	var mounts []helper.Mount
	for _, g := range layers {
		mounts = append(mounts, j.mountOf(g, sources[g.path]))
	}
	for _, l := range append(v.links, link{"/var/tmp", "/tmp"}) {
		// A link in the place of /var/tmp would move a project that lies there.
		if !shows(layers, l.path) && !glob.Within(l.path, j.project()) {
			mounts = append(mounts, helper.Mount{Kind: helper.Symlink, Path: l.path, Source: l.target})
		}
	}
	slices.SortStableFunc(mounts, func(a, b helper.Mount) int { return cmp.Compare(a.Path, b.Path) })
	mounts = slices.CompactFunc(mounts, func(a, b helper.Mount) bool { return a.Path == b.Path })
	covers, err := v.covers(j, layers, home)
	return append(mounts, covers...), err
}

// covers returns the mounts that go over single files: stand-ins and masks.
func (v *view) covers(j *job, layers []grant, home string) ([]helper.Mount, error) {
	var mounts []helper.Mount
	for _, f := range v.files {
		// In the private home it is a plain file, which the command may change.
		if g, _ := innermost(layers, f.path); g == (grant{home, private}) {
			path := filepath.Join(j.privateHome(), strings.TrimPrefix(f.path, home))
			if err := errors.Join(makeFolders(filepath.Dir(path)), os.WriteFile(path, f.data, 0o600)); err != nil {
				return nil, err
			}
		} else if exists(f.path) {
			mounts = append(mounts, helper.Mount{Kind: helper.File, Path: f.path, Data: f.data})
		}
	}
	for _, secret := range v.secrets {
		if shows(layers, secret) {
			mounts = append(mounts, helper.Mount{Kind: helper.Mask, Path: secret})
		}
	}
	return mounts, nil
}

func (j *job) mountOf(g grant, ownSource string) helper.Mount {
	m := helper.Mount{Kind: helper.ReadOnly, Path: g.path, Source: g.path}
	switch {
	case g.right == private && ownSource == "":
		m.Kind = helper.Blank
	case g.right == private:
		m.Kind, m.Source = helper.Writable, ownSource
	case j.writable(g):
		m.Kind = helper.Writable
	}
	return m
}

// placeHome returns where the private home is to be: in the place of the real
// one, unless that would cover the project's files or the system's.
func (v *view) placeHome(j *job) (string, error) {
	home, links, ok := v.resolve(v.home)
	named := v.home
	isOfSystem := glob.Within(home, "/usr/bin") || listed("/usr/sbin /dev /proc", home)
	if !ok || !isFolder(home) || glob.Within(j.project(), home) || isOfSystem {
		home, named, links = spareHome, spareHome, nil
		if err := v.linkHome(j); err != nil {
			return "", err
		}
	}
	v.links = append(v.links, links...)
	j.provideHome(named)
	// A JVM takes its user.home from here, and a user from LDAP is not listed.
	if old := readSettings("/etc/passwd"); old != nil {
		user := cmp.Or(j.env.get("USER"), "user")
		if passwd := withHome(string(old), os.Geteuid(), os.Getegid(), user, named); passwd != string(old) {
			v.standIn("/etc/passwd", []byte(passwd))
		}
	}
	return home, nil
}

// withHome returns a passwd file in which uid has that home.
func withHome(passwd string, uid, gid int, name, home string) string {
	if strings.ContainsAny(name+home, ":\n") {
		return passwd
	}
	lines := strings.Split(passwd, "\n")
	for i, line := range lines {
		if fields := strings.Split(line, ":"); len(fields) == 7 && fields[2] == strconv.Itoa(uid) {
			fields[5] = home
			lines[i] = strings.Join(fields, ":")
			return strings.Join(lines, "\n")
		}
	}
	return fmt.Sprintf("%s:x:%d:%d::%s:/bin/sh\n%s", name, uid, gid, home, passwd)
}
