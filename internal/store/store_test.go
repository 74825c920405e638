package store

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"
)

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T) *Store {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	return must[*Store](t)(Open(t.TempDir(), "/project", func() time.Time {
		now = now.Add(time.Second)
		return now
	}))
}

func runWithLog(t *testing.T, s *Store, size int64) (*Run, string) {
	run := must[*Run](t)(s.Begin())
	file, uri, err := run.Create("commands/1/stdout.log")
	check(t, err)
	check(t, errors.Join(file.Truncate(size), file.Close()))
	return run, uri
}

func hasArtifact(s *Store, uri string) bool {
	file, err := s.OpenArtifact(uri)
	return err == nil && file.Close() == nil
}

func TestOldRunsArePrunedByCountButNotALiveOne(t *testing.T) {
	s := newStore(t)
	live, liveLog := runWithLog(t, s, 1)
	defer live.End()
	var logs []string
	for range keptRuns + pruneSlack {
		run, uri := runWithLog(t, s, 1)
		run.End()
		logs = append(logs, uri)
	}
	if !hasArtifact(s, liveLog) || hasArtifact(s, logs[0]) || !hasArtifact(s, logs[len(logs)-keptRuns]) {
		t.Errorf("live %v, oldest %v, last to keep %v",
			hasArtifact(s, liveLog), hasArtifact(s, logs[0]), hasArtifact(s, logs[len(logs)-keptRuns]))
	}
}

func TestOldRunsArePrunedBySize(t *testing.T) {
	s := newStore(t)
	var logs []string
	for range 3 {
		run, uri := runWithLog(t, s, keptBytes*2/5) // sparse
		run.End()
		logs = append(logs, uri)
	}
	if hasArtifact(s, logs[0]) || !hasArtifact(s, logs[1]) || !hasArtifact(s, logs[2]) {
		t.Error("want the oldest of the three gone, and no other")
	}
}

func TestAKilledRunIsAbandonedAndItsScratchCleared(t *testing.T) {
	s := newStore(t)
	killed := must[*Run](t)(s.Begin())
	scratch := must[string](t)(killed.Scratch())
	if err := os.Mkdir(scratch, 0o700); err != nil {
		t.Fatal(err)
	}
	check(t, killed.Log(&Record{Stage: "test"}, Running))
	check(t, killed.alive.Close())

	must[*Run](t)(s.Begin()).End()
	if _, err := os.Stat(scratch); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the scratch folder is still there: %v", err)
	}
	if records, _, err := s.Records(); err != nil || len(records) != 1 || records[0].State != Abandoned {
		t.Errorf("got %+v, %v", records, err)
	}
}

func TestATornLineCostsOnlyItself(t *testing.T) {
	s := newStore(t)
	run := must[*Run](t)(s.Begin())
	defer run.End()
	check(t, os.WriteFile(s.Path(auditFile), []byte(`{"schemaVersion":1,"runId":"x","comm`), 0o600))
	rec := &Record{Stage: "test"}
	check(t, errors.Join(run.Log(rec, Requested), run.Log(rec, Succeeded)))
	records, damaged, err := s.Records()
	if err != nil || damaged != 1 || len(records) != 1 || records[0].State != Succeeded {
		t.Errorf("got %+v, %d damaged, %v", records, damaged, err)
	}
}

func TestARecordIsFollowedAcrossARotation(t *testing.T) {
	s := newStore(t)
	run := must[*Run](t)(s.Begin())
	defer run.End()
	rec := &Record{Reason: strings.Repeat("x", auditFileSize)}
	check(t, run.Log(rec, Requested))
	rec.Reason = ""
	check(t, errors.Join(run.Log(rec, Running), run.Log(rec, Failed)))
	records, _, err := s.Records()
	if err != nil || len(s.auditPaths()) != 2 || len(records) != 1 || records[0].State != Failed {
		t.Errorf("got %d records in %v, %v", len(records), s.auditPaths(), err)
	}
}

func TestShelf(t *testing.T) {
	shelf := ShelfOf[[]int](newStore(t), "numbers")
	const name = "../odd name"
	check(t, shelf.Put(name, []int{1, 2}))
	if got, err := shelf.Get(name); err != nil || len(got) != 2 {
		t.Errorf("got %v, %v", got, err)
	}
	if names, err := shelf.Names(); err != nil || len(names) != 1 || names[0] != name {
		t.Errorf("got %q, %v", names, err)
	}
	check(t, os.WriteFile(shelf.path(name), []byte(`{"version":2,"value":[]}`), 0o600))
	if _, err := shelf.Get(name); err == nil || !strings.Contains(err.Error(), "upgrade verify") {
		t.Errorf("a newer format gave %v", err)
	}
	check(t, shelf.Delete(name))
	if _, err := shelf.Get(name); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a deleted document gave %v", err)
	}
}
