package store

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/verify/result"
)

// A Record is the audit log's account of one command. The log holds a line for
// each change of its state.
type Record struct {
	SchemaVersion int    `json:"schemaVersion"`
	RunID         string `json:"runId"`
	CommandID     string `json:"commandId"`

	SelectedBy Selector `json:"selectedBy"`
	Stage      string   `json:"stage,omitempty"`
	Profile    string   `json:"profile,omitempty"`
	Reason     string   `json:"reason,omitempty"`
	Argv       []string `json:"argv"`
	// Files counts the input files that followed Argv.
	Files int    `json:"files,omitempty"`
	Dir   string `json:"dir,omitempty"`

	Risk       result.Risk `json:"risk,omitempty"`
	Decision   string      `json:"decision,omitempty"`
	ApprovalID string      `json:"approvalId,omitempty"`
	Approver   string      `json:"approver,omitempty"`
	// Leases names the secrets that it was lent.
	Leases []string `json:"leases,omitempty"`

	State    State           `json:"state"`
	Code     result.Code     `json:"code"`
	ExitCode *int            `json:"exitCode,omitempty"`
	Sandbox  result.Level    `json:"sandbox,omitempty"`
	Hosts    []Host          `json:"hosts,omitempty"`
	Changes  []result.Change `json:"changes,omitempty"`

	RequestedAt time.Time `json:"requestedAt"`
	StartedAt   time.Time `json:"startedAt,omitzero"`
	EndedAt     time.Time `json:"endedAt,omitzero"`
}

// Selector says who chose a command.
type Selector string

// The selectors.
const (
	BySystem Selector = "system"
	ByModel  Selector = "model"
)

// A Host is one decision of the proxy.
type Host struct {
	Host    string `json:"host"`
	Port    int    `json:"port"`
	Allowed bool   `json:"allowed"`
}

// State is how far a command got.
type State string

// The states. Abandoned is never written: it is how a command reads whose run
// died before it ended.
const (
	Requested        State = "requested"
	Rejected         State = "rejected"
	AwaitingApproval State = "awaiting_approval"
	Running          State = "running"
	Succeeded        State = "succeeded"
	Failed           State = "failed"
	TimedOut         State = "timed_out"
	Cancelled        State = "cancelled"
	Abandoned        State = "abandoned"
)

// The log is rotated at auditFileSize, and auditFiles full files are kept.
const (
	auditFile     = "audit.jsonl"
	auditFileSize = 16 << 20
	auditFiles    = 8
)

// Log moves a command of this run to a state, and appends that to the audit log.
// It gives the record its identifiers and times.
func (r *Run) Log(rec *Record, state State) error {
	now := r.store.now().UTC()
	if rec.CommandID == "" {
		rec.SchemaVersion, rec.RunID, rec.CommandID, rec.RequestedAt = version, r.ID, r.newCommand(), now
	}
	switch rec.State = state; state {
	case Requested:
	case Running:
		rec.StartedAt = now
	default:
		rec.EndedAt = now
	}
	if rec.Argv == nil {
		rec.Argv = []string{}
	}
	line, err := json.Marshal(rec)
	if err == nil {
		err = r.store.appendAudit(append(line, '\n'))
	}
	if err != nil {
		return fmt.Errorf("write the audit log: %w", err)
	}
	return nil
}

func (s *Store) appendAudit(line []byte) error {
	file, err := os.OpenFile(s.Path(auditFile), os.O_RDWR|os.O_CREATE|os.O_APPEND, privateFile)
	if err != nil {
		return unusable(err)
	}
	size, _ := file.Seek(0, io.SeekEnd)
	last := []byte{'\n'}
	if _, _ = file.ReadAt(last, size-1); last[0] != '\n' {
		line = append([]byte{'\n'}, line...) // a full disk tore the line before
	}
	_, err = file.Write(line)
	if err = cmp.Or(err, file.Close()); err != nil || size < auditFileSize {
		return unusable(err)
	}
	return s.rotateAudit()
}

func (s *Store) rotateAudit() error {
	unlock, err := s.Lock(context.Background(), "audit", nil)
	if err != nil {
		return err
	}
	defer unlock()
	if info, err := os.Stat(s.Path(auditFile)); err == nil && info.Size() >= auditFileSize {
		full := fmt.Sprintf("audit-%020d.jsonl", s.now().UnixNano())
		_ = os.Rename(s.Path(auditFile), s.Path(full)) // on Windows it may be open; the next line tries again
	}
	files := s.auditPaths()
	for _, old := range files[:max(0, len(files)-auditFiles)] {
		_ = os.Remove(old)
	}
	return nil
}

// auditPaths returns the log's files, oldest first.
func (s *Store) auditPaths() []string {
	entries, _ := os.ReadDir(s.dir)
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, "audit") && filepath.Ext(name) == ".jsonl" {
			paths = append(paths, s.Path(name))
		}
	}
	return paths
}

// Records returns the last state of every command, oldest first, and the number
// of lines that were too damaged to read.
func (s *Store) Records() (records []Record, damaged int, err error) {
	log := auditReader{index: map[[2]string]int{}}
	for _, path := range s.auditPaths() {
		if err := log.readFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, 0, fmt.Errorf("read the audit log: %w", err)
		}
	}
	for i, rec := range log.records {
		if slices.Contains([]State{Requested, Running}, rec.State) && !s.isAlive(rec.RunID) {
			log.records[i].State = Abandoned
		}
	}
	return log.records, log.damaged, nil
}

type auditReader struct {
	records []Record
	index   map[[2]string]int
	damaged int
}

func (a *auditReader) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for lines := bufio.NewReader(file); ; {
		line, err := readLine(lines)
		var rec Record
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case len(line) == 0:
		case json.Unmarshal(line, &rec) != nil || rec.RunID == "":
			a.damaged++
		case rec.SchemaVersion > version:
			return otherFormat(path, rec.SchemaVersion)
		default:
			a.add(rec)
		}
	}
}

// readLine returns the next line, less what is past the size of any record.
func readLine(r *bufio.Reader) (line []byte, err error) {
	for more := true; more && err == nil; {
		var part []byte
		if part, more, err = r.ReadLine(); len(line) < 2*auditFileSize {
			line = append(line, part...)
		}
	}
	if errors.Is(err, io.EOF) && len(line) > 0 {
		return line, nil
	}
	return line, err
}

func (a *auditReader) add(rec Record) {
	id := [2]string{rec.RunID, rec.CommandID}
	if i, ok := a.index[id]; ok {
		a.records[i] = rec
		return
	}
	a.index[id] = len(a.records)
	a.records = append(a.records, rec)
}
