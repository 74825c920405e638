package sandbox

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/environ"
	"example.com/verify/internal/toolneeds"
)

// maxSettings is the size past which a file is not taken for settings.
const maxSettings = 1 << 20

// A user is the caller's environment, and that of one command, which may be empty.
type user struct{ hostEnv, commandEnv []string }

func (j *job) user() user { return user{j.host.Env, j.Env} }

// place returns the path that a variable names in any letter case, and whether the command has the variable.
func (u user) place(variable string) (path string, passed bool) {
	for i, env := range [][]string{u.commandEnv, u.hostEnv} {
		for _, entry := range env {
			if name, value, _ := strings.Cut(entry, "="); strings.EqualFold(name, variable) && filepath.IsAbs(value) {
				return firstPath(value), i == 0
			}
		}
	}
	return "", false
}

// expand reads a path in a tool's settings, which may start from ~ or name a variable.
func (u user) expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = "${HOME}/" + rest
	}
	return os.Expand(path, func(name string) string {
		return environ.Get(u.hostEnv, strings.NewReplacer("user.home", "HOME", "env.", "").Replace(name))
	})
}

// A settingsFile is where the user's settings are, and where the tool will look for them in the sandbox.
type settingsFile struct{ source, sought string }

func (u user) settings(tool toolneeds.Tool, s toolneeds.Settings) settingsFile {
	usual := filepath.Join(environ.Get(u.hostEnv, "HOME"), s.Path)
	folders := slices.Concat(
		[]toolneeds.Folder{{Usual: s.Path, Variable: s.Variable}},
		tool.Folders,
		[]toolneeds.Folder{{Usual: ".config", Variable: "XDG_CONFIG_HOME"}},
	)
	for _, folder := range folders {
		if folder.Variable == "" || !strings.HasPrefix(s.Path+"/", folder.Usual+"/") {
			continue
		}
		if moved, passed := u.place(folder.Variable); moved != "" {
			source := filepath.Join(moved, strings.TrimPrefix(s.Path, folder.Usual))
			if passed || folder.Private != "" {
				return settingsFile{source, source}
			}
			return settingsFile{source, usual}
		}
	}
	return settingsFile{usual, usual}
}

// showSettings shows the tools' own settings: whole to a command that has network and
// runs the tool, and otherwise without credentials. Even offline a tool needs some,
// since it files what it fetched under the mirror's name.
func (v *view) showSettings(j *job) {
	for i, tool := range j.host.Tools {
		for _, s := range tool.Settings {
			file := j.user().settings(tool, s)
			switch {
			case s.Hidden:
				v.hide(file.source)
			case s.Online && !j.online() || !exists(file.source):
			case j.online() && j.runs(i) && file.source == file.sought:
				v.showTools(file.source)
			case j.online() && j.runs(i):
				v.standIn(file.sought, readSettings(file.source))
			case s.Scrub == nil || !v.showScrubbed(file, s.Scrub):
				v.withheld = append(v.withheld, file.source)
			}
		}
		for name, text := range tool.Files {
			if len(tool.Folders) == 0 {
				v.standIn(filepath.Join(v.home, name), []byte(text))
			}
		}
	}
	gitConfig := filepath.Join(v.home, ".gitconfig")
	v.standIn(gitConfig, gitIdentityOnly(readSettings(gitConfig)))
	if j.online() {
		v.showNetworkFiles(j)
	}
}

// showScrubbed shows what scrub leaves of a file, and reports whether that is all of it.
// A folder is shown whole or not at all.
func (v *view) showScrubbed(file settingsFile, scrub func([]byte) []byte) (whole bool) {
	texts := readAllSettings(file.source)
	whole = !slices.ContainsFunc(texts, func(text []byte) bool {
		return text == nil || !bytes.Equal(scrub(text), text)
	})
	switch {
	case whole && file.source == file.sought:
		v.show(file.source, read)
	case !isFolder(file.source) && texts[0] != nil && scrub(texts[0]) != nil:
		v.standIn(file.sought, scrub(texts[0]))
	}
	return whole
}

// showNetworkFiles shows the resolver's settings, and the certificates that variables name.
func (v *view) showNetworkFiles(j *job) {
	v.show("/etc/resolv.conf", read)
	files := collect(j.host.Tools, func(t *toolneeds.Tool) []string { return t.Variables.Files })
	options := collect(j.host.Tools, func(t *toolneeds.Tool) []string { return t.Variables.FileOptions })
	for _, entry := range j.Env {
		name, value, _ := strings.Cut(entry, "=")
		if name = strings.ToUpper(name); listed(networkFiles, name) || slices.Contains(files, name) {
			v.showTools(value)
		}
		for _, option := range options {
			if _, rest, ok := strings.Cut(value, option); ok {
				path, _, _ := strings.Cut(rest, " ")
				v.showTools(path)
			}
		}
	}
}

func (j *job) online() bool {
	return j.Network.Open || len(j.Network.Hosts) > 0
}

func (v *view) standIn(path string, data []byte) {
	if !filepath.IsAbs(path) {
		return
	}
	resolved, links, ok := v.resolve(path)
	if !ok {
		resolved = realPath(path)
	}
	v.links = append(v.links, links...)
	v.files = append(v.files, standIn{name: path, path: resolved, data: data})
}

// readSettings returns nil for anything but a small, readable file.
func readSettings(path string) []byte {
	info, err := os.Stat(path)
	if err != nil || !filepath.IsAbs(path) || !info.Mode().IsRegular() || info.Size() > maxSettings {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}

// readAllSettings returns the text of a file, or of each file in a folder. See [readSettings].
func readAllSettings(path string) [][]byte {
	paths := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		paths = nil
		for _, entry := range entries {
			paths = append(paths, filepath.Join(path, entry.Name()))
		}
	}
	var texts [][]byte
	for _, path := range paths {
		texts = append(texts, readSettings(path))
	}
	return texts
}
