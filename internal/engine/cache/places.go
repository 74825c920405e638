package cache

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/files"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/stamp"
)

// maxSearched is the size up to which a source is searched for the project's path.
const maxSearched = 1 << 20

// Places are the folders of a run that lie elsewhere for another worktree or user. Two runs of
// one stage list them in the same order, each as it is named and then with its links resolved.
type Places struct {
	Home []string `json:"home"`
	// Others are the project, and the stage's reads and caches.
	Others []string `json:"others"`
}

func (c *Cache) placesOf(stage *dsl.Stage) Places {
	inBothForms := func(names ...string) (paths []string) {
		for _, path := range c.opts.Locate(names) {
			paths = append(paths, path, files.RealPath(path))
		}
		return paths
	}
	others := slices.Concat([]string{"."}, stage.Reads, stage.Caches)
	return Places{Home: inBothForms("~"), Others: inBothForms(others...)}
}

func (p Places) home() string    { return p.Home[0] }
func (p Places) project() string { return p.Others[0] }

// namesProject is [Entry.NamesProject] for a run, as when a test's expected output holds an absolute path.
func (c *Cache) namesProject(q Query, run Run) bool {
	project := buildtree.Layout{Project: q.State.project}
	isNamedIn := func(text string) bool {
		return strings.Contains(text, project.Project) && project.ToTree(text) != text
	}
	if slices.ContainsFunc(run.Reused, func(part *Entry) bool { return part.NamesProject }) ||
		isNamedIn(strings.Join(q.Stage.Argv, " ")) {
		return true
	}
	if run.Usage == nil || run.DeclaredOnly {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, use := range run.Usage.Project {
		if _, isSource := q.State.Sources.Lookup(name); !isSource || !use.Reads() {
			continue
		}
		path := filepath.Join(project.Project, name)
		if _, known := c.naming[name]; !known && stamp.OfLink(path).Size <= maxSearched {
			text, _ := files.ReadRegular(path)
			c.naming[name] = isNamedIn(string(text))
		}
		if c.naming[name] {
			return true
		}
	}
	return false
}

// mayMoveTo reports whether an entry can hold for the project at another path. A space or the like
// that is new in the path breaks many a script.
func (e *Entry) mayMoveTo(here Places) bool {
	from, to := e.Places.project(), here.project()
	isNewHazard := func(r rune) bool {
		isPlain := r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(`/\._-`, r))
		return !isPlain && !strings.ContainsRune(from, r)
	}
	return from == to || !e.NamesProject && !strings.ContainsFunc(to, isNewHazard)
}

// A relocation finds, for the absolute paths of a run elsewhere, those that a run here would use.
type relocation struct {
	home, others []move
}

type move struct{ from, to string }

// newRelocation reports false if the two lists do not correspond.
func newRelocation(there, here Places) (relocation, bool) {
	if len(there.Home) != len(here.Home) || len(there.Others) != len(here.Others) {
		return relocation{}, false
	}
	r := relocation{home: pairUp(there.Home, here.Home), others: pairUp(there.Others, here.Others)}
	// With no home, or with the root for one, nothing tells a user's files from the machine's.
	isFolder := func(path string) bool { return filepath.IsAbs(path) && filepath.Dir(path) != path }
	return r, there.home() == here.home() || isFolder(there.home()) && isFolder(here.home())
}

func pairUp(there, here []string) []move {
	moves := make([]move, len(there))
	for i := range there {
		moves[i] = move{there[i], here[i]}
	}
	return moves
}

// keep says that a folder in the other run's home is the very one that a run here would use.
func (r *relocation) keep(dir string) {
	if glob.Within(r.home[0].from, dir) && r.home[0].from != dir {
		r.others = append(r.others, move{dir, dir})
	}
}

// of returns the paths here that one of there may stand for. It gives several if the
// path lies in several places, since nothing says by way of which the command came to it.
func (r relocation) of(path string) []string {
	if !filepath.IsAbs(path) {
		return []string{path}
	}
	var paths []string
	deepest := 0
	for _, m := range r.others {
		if glob.Within(m.from, path) {
			paths, deepest = append(paths, m.apply(path)), max(deepest, len(m.from))
		}
	}
	for _, m := range r.home {
		if len(m.from) >= deepest && m.from != "" && glob.Within(m.from, path) {
			paths = append(paths, m.apply(path))
		}
	}
	if len(paths) == 0 {
		return []string{path}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (m move) apply(path string) string { return filepath.Join(m.to, strings.TrimPrefix(path, m.from)) }

// entry returns an entry with this worktree's paths, and without those of the other run's logs.
func (r relocation) entry(foreign Entry, here Places) *Entry {
	e := foreign
	e.Places, e.Observed, e.Cached, e.Report.ArtifactURIs = here, nil, nil, []string{}
	for _, o := range foreign.Observed {
		if target, isLink := strings.CutPrefix(o.Value, linkTo); isLink && filepath.IsAbs(target) {
			o.Value = linkTo + r.of(target)[0]
		}
		for _, path := range r.of(o.Path) {
			e.Observed = append(e.Observed, Observation{Kind: o.Kind, Path: path, Value: o.Value})
		}
	}
	for _, path := range foreign.Cached {
		e.Cached = append(e.Cached, r.of(path)...)
	}
	return &e
}
