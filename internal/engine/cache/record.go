package cache

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/exec/trace"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/stamp"
)

// maxCached is how many paths of a stage's caches stand for all of them, if it was not traced.
const maxCached = 500

// A Run is what is known of a command that has ended.
type Run struct {
	Outcome
	// Usage is nil for a command that did not run in a build tree.
	Usage *runner.Usage
	// DeclaredOnly means that it gives no verdict on the sources, so that what it opened of them does not count.
	DeclaredOnly bool
	// Reused are the entries of parts of it that did not have to run. What they observed counts too.
	Reused []*Entry
}

// NewEntry returns the entry for a run on the query's state.
func (c *Cache) NewEntry(ctx context.Context, q Query, run Run) *Entry {
	r := recorder{cache: c, Query: q, kinds: map[Observation]bool{}, caches: c.opts.Locate(q.Stage.Caches)}
	switch usage := run.Usage; {
	case usage == nil:
		r.observeUntraced(&runner.Usage{}, false)
	case usage.Project == nil:
		c.opened.addAll()
		r.observeUntraced(usage, run.DeclaredOnly)
	default:
		c.opened.add(q.Stage, usage.Project)
		if !run.DeclaredOnly {
			r.observeProject(usage.Project)
		}
		r.observeMachine(usage, run.DeclaredOnly)
	}
	r.observeWrites()
	isDeclared := declaredBy(q.Stage)
	for _, part := range run.Reused {
		for _, o := range part.Observed {
			if o.Kind != SourceContent || !r.isFile(o.Path) || !isDeclared(o.Path, false) {
				r.kinds[o] = true
			}
		}
	}

	entry := &Entry{Outcome: run.Outcome, Declared: c.declared(q), Cached: r.cached}
	entry.Places, entry.query = c.placesOf(q.Stage), q
	entry.NamesProject, entry.Expires = c.namesProject(q, run), c.expiry(q.Stage, run)
	entry.Observed = slices.SortedFunc(maps.Keys(r.kinds), func(a, b Observation) int {
		// The project's files come first, since they change most often.
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind))
	})
	fields := []string{entry.Declared.digest()}
	for i := range entry.Observed {
		o := &entry.Observed[i]
		if o.Value == "" {
			o.Value = c.valueOf(ctx, *o, q.State)
		}
		fields = append(fields, string(o.Kind), o.Path, o.Value)
	}
	entry.Key = Digest(fields...)
	return entry
}

// expiry is that of a run's oldest part. A download has none, so that work can go on offline.
func (c *Cache) expiry(stage *dsl.Stage, run Run) time.Time {
	if run.DeclaredOnly || stage.Network.IsUsed() && run.Report.Tests == nil {
		return time.Time{}
	}
	expires := c.opts.Now.Add(maxAge)
	for _, part := range run.Reused {
		if part.Expires.Before(expires) {
			expires = part.Expires
		}
	}
	return expires
}

func rank(o Observation) int {
	switch {
	case filepath.IsAbs(o.Path):
		return 2
	case o.Path == "":
		return 1
	}
	return 0
}

// OfProject returns the entry less what it observed of the machine and of git. That is enough
// to tell, within one run, whether an edit has made it stale.
func (e *Entry) OfProject() *Entry {
	short := *e
	isOutside := func(o Observation) bool { return rank(o) > 0 && o.Kind != EveryFile && o.Kind != GitCommit }
	short.Observed = slices.DeleteFunc(slices.Clone(e.Observed), isOutside)
	return &short
}

// Excuse returns the entry as if it had been made for the query, and with its old key. It is not to be stored.
func (c *Cache) Excuse(ctx context.Context, entry *Entry, q Query) *Entry {
	excused := entry.OfProject()
	excused.Declared = c.declared(q)
	for i, o := range excused.Observed {
		excused.Observed[i].Value = c.valueOf(ctx, o, q.State)
	}
	return excused
}

// CachesAreFilled reports whether the files that a run left in its caches are still there.
func (e *Entry) CachesAreFilled() bool {
	return !slices.ContainsFunc(e.Cached, func(path string) bool { return !stamp.OfLink(path).Exists() })
}

// A recorder turns the paths that a command used into observations.
type recorder struct {
	Query
	cache  *Cache
	caches []string
	// kinds holds the observations, most of them still without a value.
	kinds  map[Observation]bool
	cached []string
}

func (r *recorder) add(kind Kind, path string) { r.kinds[Observation{Kind: kind, Path: path}] = true }

func (r *recorder) observeProject(uses trace.Uses) {
	// With its index, git takes a file for unchanged without opening it.
	trustsTimes := false
	for name, use := range uses {
		trustsTimes = trustsTimes || use.Reads() && (name == ".git/index" || strings.HasSuffix(name, "/.git/index"))
	}
	isDeclared := declaredBy(r.Stage)
	for name, use := range uses {
		_, isNamed := slices.BinarySearch(r.State.Named, name)
		switch repository, inGit, isGit := strings.Cut("/"+name, "/.git/"); {
		case use.OnlyWrites() || r.State.IsToolCache(name):
		case isGit && (repository == "" || len(r.State.Sources.Below(repository[1:]+"/")) > 0):
			if !wasOnlyWalkedPast(name, uses) {
				r.observeGit(inGit, use)
			}
		case isNamed || r.State.IsDependency(name):
			r.observeDisk(filepath.Join(r.State.project, name), name, use, r.State.Taken)
		default:
			r.observeSource(name, r.kindOf(name, use, trustsTimes), isDeclared)
		}
	}
}

// kindOf says how much of a source a use may have learnt.
func (r *recorder) kindOf(name string, use trace.Use, trustsTimes bool) Kind {
	// A tool that only walked past a file does not go by its time because some other stage reads it.
	isMeasured := use&trace.Stat != 0
	wasOpened := r.cache.opened.hasBy(r.Stage.Name, name) || isMeasured && r.cache.opened.has(name)
	switch {
	case use.Reads() || r.isFile(name) && (trustsTimes || wasOpened):
		return SourceContent
	case isMeasured && !r.Stage.Network.IsUsed(): // a fetch asks only which sources there are
		return SourceSize
	}
	return SourceName
}

func (r *recorder) isFile(name string) bool {
	_, ok := r.State.Sources.Lookup(name)
	return ok
}

// declaredBy returns a test of whether the declared key covers a path, and all that may come to lie below it.
func declaredBy(stage *dsl.Stage) func(name string, below bool) bool {
	if stage.Inputs == nil {
		return func(string, bool) bool { return true }
	}
	match := glob.Set(stage.Inputs).Matcher()
	negates := slices.ContainsFunc(stage.Inputs, func(pattern string) bool { return strings.HasPrefix(pattern, "!") })
	return func(name string, below bool) bool {
		// Only a glob that takes everything there matches a name that no file can have.
		return match(name) && (!below || !negates && match(name+"/\x00/\x00"))
	}
}

func (r *recorder) observeSource(name string, kind Kind, isDeclared func(string, bool) bool) {
	if isDeclared(name, !r.isFile(name)) {
		return
	}
	if r.State.name(name) == absent {
		for r.State.name(path.Dir(name)) == absent {
			name = path.Dir(name)
		}
		kind = SourceName
	}
	r.add(kind, name)
}

func (r *recorder) observeGit(name string, use trace.Use) {
	first, _, _ := strings.Cut(name, "/")
	if r.Stage.AsCommitted && (first == "index" && use.Reads() || first == "objects" && name != first) {
		r.add(GitCommit, "")
	}
	switch {
	case first == "index" && use.Reads():
		r.add(GitIndex, "")
	case first == "HEAD" && use.Reads(), first == "refs" && name != first, first == "packed-refs", first == "shallow":
		r.add(GitRefs, "")
	}
}

// wasOnlyWalkedPast reports whether a command met a path in a walk of the folders above, and opened no file there.
// A search for test files goes through .git like that, and its result does not depend on the branch.
func wasOnlyWalkedPast(name string, uses trace.Uses) bool {
	for dir := name; path.Base(dir) != ".git"; {
		if dir = path.Dir(dir); !uses[dir].Reads() {
			return false
		}
	}
	for other := range uses {
		if path.Dir(other) == name {
			return true // it is a folder, and the walk went on
		}
	}
	return !uses[name].Reads()
}

// observeDisk observes the file at onDisk under a name. One that changed after since may not be what the command saw.
func (r *recorder) observeDisk(onDisk, name string, use trace.Use, since time.Time) {
	s, kind := stamp.OfLink(onDisk), DiskMetadata
	switch {
	case !s.Exists():
		for name != "/" && path.Dir(name) != "." && !stamp.OfLink(filepath.Dir(onDisk)).Exists() {
			onDisk, name = filepath.Dir(onDisk), path.Dir(name)
		}
	case s.Mode.IsDir() && !use.Reads():
		return // if it goes, so does whatever was used in it
	case !s.Mode.IsDir() && s.ChangedAfter(since):
		r.kinds[Observation{Kind: kind, Path: name, Value: unknown()}] = true
		return
	case use.Reads(), !filepath.IsAbs(name): // each worktree's dependencies have times of their own
		kind = DiskContent
	}
	r.add(kind, name)
}

// observeMachine covers the programs that a command started, and the other files outside the project that it used.
func (r *recorder) observeMachine(usage *runner.Usage, programsOnly bool) {
	skip := func(name string, use trace.Use) bool {
		isNoInput := programsOnly || isOfThisMachine(name) || r.State.IsToolCache(name)
		return use.Writes() || use&trace.Exec == 0 && isNoInput
	}
	for name, use := range usage.Shared {
		if !skip(name, use) {
			r.observeDisk(name, name, use, usage.Began)
		}
	}
	for name, use := range usage.Writable {
		s := stamp.OfLink(name)
		inCache := slices.ContainsFunc(r.caches, func(dir string) bool { return glob.Within(dir, name) })
		if inCache && s.Exists() && !strings.Contains(path.Base(name), "lock") {
			r.cached = append(r.cached, name)
		}
		// What changed meanwhile is taken for the command's own doing.
		if !skip(name, use) && !s.ChangedAfter(usage.Began) && (!inCache || s.Exists() && !s.Mode.IsDir()) {
			r.observeDisk(name, name, use, usage.Began)
		}
	}
	slices.Sort(r.cached)
}

// isOfThisMachine reports whether a file names the machine or its users, and so differs between two containers of
// one image, or is a private setting, which the sandbox hides.
func isOfThisMachine(name string) bool {
	const readByOthers = 0o004
	setting, inEtc := strings.CutPrefix(name, "/etc/")
	if !inEtc {
		return false
	}
	identity := []string{"hostname", "hosts", "resolv.conf", "machine-id", "passwd", "group"}
	s := stamp.OfLink(name)
	return slices.Contains(identity, setting) || s.Exists() && s.Mode&readByOthers == 0
}

func (r *recorder) observeUntraced(usage *runner.Usage, declaredOnly bool) {
	if !declaredOnly {
		r.add(EveryFile, "")
		r.add(GitRefs, "")
		r.add(GitIndex, "")
	}
	isCache := func(dir string) bool { return slices.Contains(r.caches, dir) }
	for _, dir := range slices.Concat(usage.Path, usage.Folders) {
		if filepath.IsAbs(dir) && !glob.Within(r.State.project, dir) && !isCache(dir) {
			r.add(Tools, dir)
		}
	}
	for i, dir := range r.cache.opts.Locate(r.Stage.Reads) {
		isNeighbour := !strings.HasPrefix(r.Stage.Reads[i], "~") && !glob.Within(r.State.project, dir)
		if !declaredOnly && isNeighbour && !isCache(dir) {
			r.add(Neighbour, dir)
		}
	}
	r.cached = sample(r.caches)
}

// observeWrites covers the sources that a stage may write, so that it notices one that was edited by hand.
func (r *recorder) observeWrites() {
	if len(r.Stage.Writes) == 0 {
		return
	}
	isDeclared := declaredBy(r.Stage)
	for _, file := range Inputs(&dsl.Stage{Inputs: r.Stage.Writes}, r.State.Sources) {
		r.observeSource(file.Path, SourceContent, isDeclared)
	}
}

// sample lists folders breadth first. To list all of a cache would take longer than the stage that it spares.
func sample(folders []string) []string {
	found := slices.DeleteFunc(slices.Clone(folders), func(path string) bool { return !stamp.OfLink(path).Exists() })
	for i := 0; i < len(found) && len(found) < maxCached; i++ {
		entries, _ := os.ReadDir(found[i])
		for _, e := range entries {
			if len(found) < maxCached && !strings.Contains(e.Name(), "lock") {
				found = append(found, filepath.Join(found[i], e.Name()))
			}
		}
	}
	return found
}
