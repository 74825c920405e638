package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/verify/internal/environ"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/toolneeds"
)

const (
	linuxFolders = `/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /snap
		/nix/store /gnu/store /run/current-system
		/home/linuxbrew/.linuxbrew /var/lib/alternatives /var/lib/ca-certificates /var/lib/texmf /var/cache/fontconfig`
	darwinFolders = `/usr /bin /sbin /etc /opt /nix/store /System/Library /System/Cryptexes
		/System/Volumes/Preboot /Applications
		/Library/Apple /Library/Developer /Library/Frameworks /Library/Java /Library/Preferences
		/var/db/dyld /var/db/timezone /var/select`
	// prefixFolders are what programs in a bin folder expect to find beside it.
	prefixFolders = "lib lib64 libexec include share"
)

func (v *view) showSystem() {
	folders := linuxFolders
	if runtime.GOOS == "darwin" {
		folders = darwinFolders
	}
	for dir := range strings.FieldsSeq(folders) {
		v.show(dir, read)
	}
	if os.Geteuid() == 0 {
		// Without any capability, root still owns these.
		v.hidePrivate(realPath("/etc"), 2)
		v.hide("/etc/pki/tls/private")
	}
}

// hidePrivate hides what other users could not read.
func (v *view) hidePrivate(dir string, depth int) {
	eachMode(dir, func(name string, mode fs.FileMode) {
		switch {
		case mode&0o005 == 0:
			v.secrets = append(v.secrets, filepath.Join(dir, name))
		case mode.IsDir() && depth > 1 && name != "alternatives":
			v.hidePrivate(filepath.Join(dir, name), depth-1)
		}
	})
}

func (v *view) showToolchains(env environment) {
	for _, tool := range v.tools {
		for _, name := range tool.Variables.Toolchains {
			v.showTools(env.get(name))
		}
		for _, path := range tool.Toolchains { // A version manager's shims lead there by no link.
			v.showTools(filepath.Join(v.home, path))
		}
	}
	v.showTools(filepath.Join(v.home, ".config/git/ignore"))
	for _, dir := range filepath.SplitList(env.get("LD_LIBRARY_PATH") + ":" + env.get("PKG_CONFIG_PATH")) {
		v.showTools(dir)
	}
	for _, dir := range filepath.SplitList(env.get("PATH")) {
		if !glob.Within(v.root, dir) {
			v.showPathFolder(dir)
		}
	}
}

// showProjectTools shows what the command's program, and those in the project, lead to.
func (v *view) showProjectTools(j *job) {
	for _, dir := range filepath.SplitList(environ.Get(j.Env, "PATH")) {
		if glob.Within(v.root, dir) {
			v.showPathFolder(dir)
		}
	}
	v.showProgram(j.Program)
	v.showInterpreters(j.Root)
	v.showInterpreters(j.Dir)
}

// showInterpreters shows the program that an environment in dir borrows.
func (v *view) showInterpreters(dir string) {
	for _, name := range collect(v.tools, func(t *toolneeds.Tool) []string { return t.Interpreters }) {
		v.showProgram(filepath.Join(dir, name))
	}
}

// showPackages shows the folder of packages that a program, or a folder of programs, lies in.
func (v *view) showPackages(path string) {
	for _, name := range collect(v.tools, func(t *toolneeds.Tool) []string { return t.PackageFolders }) {
		if above, _, ok := strings.Cut(path, "/"+name+"/"); ok {
			v.showTools(filepath.Join(above, name))
		}
	}
}

// showTools shows a path, unless it is in the project, or a folder that holds more than tools.
func (v *view) showTools(path string) {
	if resolved, _, ok := v.resolve(path); ok && !glob.Within(v.root, path) && !v.personal(resolved) {
		v.show(path, read)
	}
}

// personal reports whether a folder holds the user's own things, whatever tools are there too.
func (v *view) personal(dir string) bool {
	home, _, _ := v.resolve(v.home)
	crowded := []string{
		home + "/.local/share", home + "/.config", home + "/.cache", "/home", "/tmp", "/var/tmp", "/run",
	}
	for _, own := range crowded {
		if glob.Within(dir, own) {
			return true
		}
	}
	return false
}

// showPathFolder shows a folder of programs, and those that its links lead to.
func (v *view) showPathFolder(dir string) {
	resolved, _, ok := v.resolve(dir)
	if !ok {
		return
	}
	v.showTools(dir)
	if glob.Within("/usr", resolved) && resolved != "/usr/local/bin" {
		return // Its many links stay within the system folders.
	}
	v.showPrefix(resolved)
	v.showPackages(resolved) // Its programs may be scripts that lead there by no link.
	if v.personal(resolved) {
		return
	}
	entries, _ := os.ReadDir(resolved)
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			continue
		}
		// Most links lead to a neighbour, which has its own turn.
		path := filepath.Join(resolved, entry.Name())
		if target, _ := os.Readlink(path); strings.Contains(target, "/") {
			v.showProgram(path)
		}
	}
}

// showProgram shows an executable file and its installation. It shows nothing
// else, since the path may be a link that the project's author made.
func (v *view) showProgram(path string) {
	resolved, links, ok := v.resolve(path)
	if !ok {
		return
	}
	if !shows(v.grants, resolved) && !glob.Within(v.root, resolved) {
		if info, err := os.Stat(resolved); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
			return
		}
		v.show(path, read)
		v.showPackages(resolved)
		v.showPrefix(filepath.Dir(resolved))
	}
	v.links = append(v.links, links...)
}

// showPrefix shows the installation that a folder of programs is part of.
func (v *view) showPrefix(bin string) {
	prefix := filepath.Dir(bin)
	if !listed("bin sbin", filepath.Base(bin)) || shows(v.grants, prefix) || v.personal(prefix) {
		return
	}
	marks := collect(v.tools, func(t *toolneeds.Tool) []string { return t.InstallMarks })
	if slices.ContainsFunc(marks, func(mark string) bool { return exists(filepath.Join(prefix, mark)) }) {
		v.showTools(prefix)
		v.showInterpreters(prefix)
		return
	}
	for name := range strings.FieldsSeq(prefixFolders) {
		v.showTools(filepath.Join(prefix, name))
	}
}
