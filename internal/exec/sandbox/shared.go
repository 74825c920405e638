package sandbox

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// sharedFor is how long the machine is taken to stay as it was.
const sharedFor = time.Second

// A sharedView holds the parts of a view that lie outside the project. To find them
// is a third of a command's set-up, so commands that start together share them.
type sharedView struct {
	system, toolchains viewPart
	// answers holds what tools said of their folders.
	answers sync.Map
	// filling is held while a file of the user's caches is copied.
	filling sync.Mutex
}

type viewPart struct {
	mu    sync.Mutex
	view  *view
	key   string
	found time.Time
}

// get returns the part as it was last found, if that was lately and for the same key.
func (p *viewPart) get(key string, find func() *view) *view {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.view == nil || p.key != key || time.Since(p.found) > sharedFor {
		p.key, p.found = key, time.Now()
		p.view = find()
	}
	return p.view
}

// forget is for when a command may have installed something.
func (p *viewPart) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.view = nil
}

func (s *sharedView) ofSystem() *view {
	return s.system.get("", func() *view {
		v := &view{seen: map[string]string{}}
		v.showSystem()
		return v
	})
}

func (s *sharedView) copyFor(j *job) *view {
	key := append([]string{j.Root}, j.Env...)
	if j.online() {
		for i := range j.host.Tools {
			key = append(key, strconv.FormatBool(j.runs(i)))
		}
		key = append(key, "online")
	}
	v := s.toolchains.get(strings.Join(key, "\x00"), func() *view {
		v := s.ofSystem().copyFor(j)
		v.showToolchains(j.Env)
		v.showSettings(j)
		return v
	})
	return v.copyFor(j)
}

// copyFor clips its lists, which are then copied by whoever adds to them.
func (v *view) copyFor(j *job) *view {
	return &view{
		root: j.Root, home: j.home(), tools: j.host.Tools, seen: map[string]string{},
		secrets: slices.Clone(v.secrets), files: slices.Clone(v.files), withheld: slices.Clip(v.withheld),
		grants: slices.Clip(v.grants), links: slices.Clip(v.links), aliases: slices.Clip(v.aliases),
	}
}
