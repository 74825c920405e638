package cache

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/engine/cache/remote"
	"example.com/verify/internal/files"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/stamp"
)

const (
	// keptShared is how many entries one signer's document holds, and keptSharedBytes how much room the older get.
	keptShared      = 8
	keptSharedBytes = 4 << 20
	// maxSettingsSize is the size up to which a file is searched for secrets.
	maxSettingsSize = 64 << 10
)

// An upload is a result that this machine publishes, or has come to doubt.
type upload struct {
	Query
	entry *Entry
	// withdraws means that the entries with the same declared key are to go.
	withdraws bool
}

// queueUpload notes an entry of the worktree's own, which the server is to have by the end of the run.
func (s *shared) queueUpload(q Query, entry *Entry) { s.queue(upload{Query: q, entry: entry}) }

// withdraw notes that the server is to lose the entries that a run has cast doubt on.
func (s *shared) withdraw(q Query, entry *Entry) {
	s.queue(upload{Query: q, entry: entry, withdraws: true})
}

func (s *shared) queue(u upload) {
	if !s.covers(u.Query) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answered[u.entry.Key] = u.Query
	if name := documentName(u.entry.Declared); s.client.CanSign() && !s.cache.opts.ReadOnly {
		s.uploads[name] = append(s.uploads[name], u)
	}
}

// Publish uploads the run's results to the shared cache, if this machine has a key. It returns
// notes on all that went wrong with that cache during the run. Call it after the last lookup.
func (c *Cache) Publish(ctx context.Context) (notes []string) {
	s := c.shared
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	edits := map[string]remote.Edit{}
	for name, uploads := range s.uploads {
		var changes []change
		for _, u := range uploads {
			if why := s.whyPrivate(u); why != "" {
				notes = append(notes, fmt.Sprintf("%s is kept out of the shared cache: %s", u.Stage.Name, why))
			} else {
				changes = append(changes, change{s.export(u), u.withdraws})
			}
		}
		if len(changes) > 0 {
			edits[name] = func(old []byte) []byte { return editDocument(old, changes) }
		}
	}
	clear(s.uploads)
	if ctx.Err() == nil {
		s.client.Update(ctx, edits)
	}
	slices.Sort(notes)
	return append(s.client.Close(), slices.Compact(notes)...)
}

// whyPrivate says why an entry must stay on this machine, or returns "". Its output has been
// redacted, but whoever can read its digests could test guesses of a password against them.
func (s *shared) whyPrivate(u upload) string {
	opts := s.cache.opts
	if len(u.Stage.Secrets) > 0 || len(u.State.NamedBy(u.Stage.Name).Secrets) > 0 {
		return "it is given a secret"
	}
	values, _ := s.cache.variablesOf(u.Stage)
	for name, value := range values {
		if slices.ContainsFunc(opts.Secrets, func(secret string) bool { return secret != "" && secret == value }) {
			return "it is given a secret in " + name
		}
	}
	personal := slices.Concat(u.entry.Places.Home, u.entry.Places.Others, []string{"/etc"})
	for _, o := range u.entry.Observed {
		isPersonal := slices.ContainsFunc(personal, func(dir string) bool { return glob.Within(dir, o.Path) })
		if isPersonal && holdsAny(o.Path, opts.Secrets) {
			return "it used " + o.Path + ", which holds a secret"
		}
	}
	return ""
}

func holdsAny(path string, secrets []string) bool {
	if len(secrets) == 0 || stamp.OfLink(path).Size > maxSettingsSize {
		return false
	}
	data, _ := files.ReadRegular(path)
	return slices.ContainsFunc(secrets, func(secret string) bool {
		return secret != "" && bytes.Contains(data, []byte(secret))
	})
}

// export returns an entry for other machines. Their files have other times, so it goes by content.
func (s *shared) export(u upload) sharedEntry {
	e := sharedEntry{Entry: *u.entry, Sample: u.Sample, Environment: s.cache.environmentOf(u.Stage), NeedKeys: u.Needs}
	e.Observed = slices.Clone(e.Observed)
	for i, o := range e.Observed {
		isFile := o.Value != absent && o.Value != folder && !strings.HasPrefix(o.Value, linkTo)
		if o.Kind != DiskMetadata || !isFile || !filepath.IsAbs(o.Path) {
			continue
		}
		// If the file has changed since the run, its old time stays, and matches nowhere.
		if content := s.cache.digests.content(o.Path); metadata(o.Path) == o.Value {
			e.Observed[i].Kind, e.Observed[i].Value = DiskContent, content
		}
	}
	return e
}

// A change adds an entry to a document, or withdraws those like it.
type change struct {
	sharedEntry
	withdraws bool
}

// editDocument returns a document with the changes made and the latest entry first, or nil if they change nothing.
func editDocument(old []byte, changes []change) []byte {
	entries, changed := decodeDocument(old), false
	for _, ch := range changes {
		isReplaced := func(e sharedEntry) bool {
			return e.Sample == ch.Sample && (e.Key == ch.Key || ch.withdraws && e.Declared == ch.Declared)
		}
		i := slices.IndexFunc(entries, isReplaced)
		switch {
		case ch.withdraws:
			entries, changed = slices.DeleteFunc(entries, isReplaced), changed || i >= 0
		case i < 0 || entries[i].Report.OK != ch.Report.OK || entries[i].Expires.Before(ch.Expires):
			entries, changed = slices.Insert(slices.DeleteFunc(entries, isReplaced), 0, ch.sharedEntry), true
		}
	}
	if !changed {
		return nil
	}
	for entries = entries[:min(len(entries), keptShared)]; ; entries = entries[:len(entries)-1] {
		if content, _ := json.Marshal(entries); len(entries) <= 1 || len(content) <= keptSharedBytes { // plain data
			return content
		}
	}
}
