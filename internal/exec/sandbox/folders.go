package sandbox

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/verify/internal/environ"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/secretfile"
	"example.com/verify/internal/toolneeds"
)

// askPatience bounds the wait for a tool to say where its folder is.
const askPatience = 5 * time.Second

// A move is a tool's folder that the user keeps in another place.
type move struct {
	toolneeds.Folder
	usual, moved string
	// bySetting says that the tool's settings moved it, and no variable.
	bySetting bool
}

// moves returns the folders that are not in their usual places.
func (j *job) moves() []move {
	if j.moved != nil {
		return j.moved
	}
	j.moved = []move{}
	for _, tool := range j.host.Tools {
		for _, folder := range tool.Folders {
			m := move{Folder: folder, usual: filepath.Join(j.home(), folder.Usual)}
			if m.moved, _ = j.user().place(folder.Variable); m.moved == "" && folder.Setting != "" {
				m.moved, m.bySetting = j.placeInSettings(tool, folder), true
			}
			if filepath.IsAbs(m.moved) && m.moved != m.usual && !glob.Within(m.moved, j.home()) {
				j.moved = append(j.moved, m)
			}
		}
	}
	return j.moved
}

// placeInSettings returns where a tool's settings have put a folder, or "".
func (j *job) placeInSettings(tool toolneeds.Tool, folder toolneeds.Folder) string {
	for _, settings := range tool.Settings {
		text := string(readSettings(j.user().settings(tool, settings).source))
		if !strings.Contains(text, folder.Setting) {
			continue
		}
		for _, s := range secretfile.Settings(text) {
			switch {
			case s.Name != folder.Setting || s.Commented:
			case folder.Ask != nil:
				return j.ask(folder.Ask, text)
			default:
				return filepath.Clean(j.user().expand(s.Value))
			}
		}
	}
	return ""
}

// ask returns the first path that a tool prints, which holds for as long as its settings do.
// It runs unconfined, and so far from the project, and never as a program of the project's.
func (j *job) ask(argv []string, settings string) string {
	key := strings.Join(argv, " ") + "\x00" + settings
	if answer, ok := j.shared.answers.Load(key); ok {
		return answer.(string)
	}
	for _, dir := range filepath.SplitList(absolutePaths(environ.Get(j.host.Env, "PATH"))) {
		program, err := exec.LookPath(filepath.Join(dir, argv[0]))
		if err != nil || glob.Within(j.project(), realPath(program)) {
			continue
		}
		ctx, cancel := context.WithTimeout(context.Background(), askPatience)
		cmd := exec.CommandContext(ctx, program, argv[1:]...)
		cmd.Dir, cmd.Env = "/", j.host.Env
		out, _ := cmd.Output() // With no answer, the tool will say what it lacks.
		cancel()
		answer := firstPath(strings.TrimSpace(string(out)))
		j.shared.answers.Store(key, answer)
		return answer
	}
	return ""
}

// firstPath returns the first of a list of paths, as in GOPATH.
func firstPath(list string) string {
	if paths := filepath.SplitList(list); len(paths) > 0 {
		return filepath.Clean(paths[0])
	}
	return ""
}

// follow returns where a path, or the part of it that was moved, now is.
func (m move) follow(path string) (string, bool) {
	if glob.Within(m.usual, path) {
		return filepath.Join(m.moved, strings.TrimPrefix(path, m.usual)), true
	}
	home := strings.TrimSuffix(m.usual, filepath.FromSlash("/"+m.Usual))
	return m.moved, glob.Within(path, m.usual) && !glob.Within(path, home)
}

// provideFolders tells each tool where its folders are in the sandbox. cache is ~/.cache
// as the command sees it. If hiddenIsMissing, a link to what is not shown does no harm.
func (v *view) provideFolders(j *job, cache string, hiddenIsMissing bool) {
	for _, m := range j.moves() {
		named := slices.ContainsFunc(slices.Concat(j.Reads, j.Caches), func(path string) bool {
			_, ok := m.follow(path)
			return ok
		})
		switch {
		case m.Variable == "" || j.env.get(m.Variable) != "":
		case named:
			j.provide(m.Variable, m.moved)
		case m.bySetting && !shows(v.grants, realPath(m.moved)):
			j.provide(m.Variable, filepath.Join(j.env.get("HOME"), m.Usual))
		}
	}
	if j.HomeCache != "" {
		j.cache = newCacheWatcher(j, v, cache)
	}
	for i, tool := range j.host.Tools {
		for _, folder := range tool.Folders {
			hasUsersOwn := slices.Contains(j.Caches, filepath.Join(v.home, folder.Usual))
			if folder.Private != "" && j.HomeCache != "" && !hasUsersOwn {
				j.provide(folder.Variable, filepath.Join(cache, folder.Private))
				for name, text := range tool.Files {
					j.putInCache(folder.Private+strings.TrimPrefix(name, folder.Usual), text)
				}
				v.linkSettings(j, i, folder, hiddenIsMissing)
			}
		}
	}
}

// linkSettings puts links to a tool's settings in the private folder that stands in for its own.
func (v *view) linkSettings(j *job, index int, folder toolneeds.Folder, hiddenIsMissing bool) {
	tool := j.host.Tools[index]
	for _, settings := range tool.Settings {
		target := j.user().settings(tool, settings).source
		name := folder.Private + strings.TrimPrefix(settings.Path, folder.Usual)
		switch {
		case !exists(filepath.Dir(target)):
		case exists(target) && shows(v.grants, realPath(target)):
			j.linkEachInCache(name, realPath(target))
		case !hiddenIsMissing && j.runs(index): // Another command may be using the link.
			j.linkEachInCache(name, "")
		}
	}
}

// pinFolders names the real folders to the tools that key their caches by the
// path, since that of a private home changes every time.
func (v *view) pinFolders(j *job) {
	for _, folder := range collect(j.host.Tools, func(t *toolneeds.Tool) []toolneeds.Folder { return t.Folders }) {
		dir := filepath.Join(v.home, folder.Usual)
		replaced := slices.ContainsFunc(v.files, func(f standIn) bool { return glob.Within(dir, f.name) })
		moved := slices.ContainsFunc(j.moves(), func(m move) bool { return glob.Within(m.usual, dir) })
		if folder.Keyed != "" && !moved && !replaced && shows(v.grants, realPath(filepath.Join(v.home, folder.Keyed))) {
			j.provide(folder.Variable, dir)
		}
	}
}
