package result

import (
	"bytes"
	"cmp"
	"encoding/json"
)

// The methods here keep two promises of the JSON form, whoever built the value:
// a list is [] and never null, and the version and the notice are always there.
//
// Go promotes MarshalJSON, so a struct with fields of its own must hold these
// types in a named field and not embed them. Outcome has no such method for
// that reason.

// MarshalJSON writes the run report.
func (r Run) MarshalJSON() ([]byte, error) {
	type fields Run
	r.SchemaVersion = cmp.Or(r.SchemaVersion, SchemaVersion)
	r.Config.Stages = list(r.Config.Stages)
	r.Selection = list(r.Selection)
	r.Stages = list(r.Stages)
	r.Problems = list(r.Problems)
	r.NotChecked = list(r.NotChecked)
	r.Notes = list(r.Notes)
	r.Allowed = list(r.Allowed)
	return marshal(fields(r))
}

// MarshalJSON writes the plan.
func (p Plan) MarshalJSON() ([]byte, error) {
	type fields Plan
	p.NotChecked = list(p.NotChecked)
	return marshal(fields(p))
}

// MarshalJSON writes the command result.
func (c Command) MarshalJSON() ([]byte, error) {
	type fields Command
	c.SchemaVersion = cmp.Or(c.SchemaVersion, SchemaVersion)
	c.Outcome = c.completed()
	c.Problems = list(c.Problems)
	return marshal(fields(c))
}

// MarshalJSON writes the stage.
func (s Stage) MarshalJSON() ([]byte, error) {
	type fields Stage
	s.Outcome = s.completed()
	return marshal(fields(s))
}

// MarshalJSON writes the approval.
func (a Approval) MarshalJSON() ([]byte, error) {
	type fields Approval
	a.Kind = cmp.Or(a.Kind, "COMMAND_APPROVAL")
	a.ArgvPreview = list(a.ArgvPreview)
	a.Network = list(a.Network)
	a.EnvKeys = list(a.EnvKeys)
	return marshal(fields(a))
}

// MarshalJSON writes the fix.
func (f Fix) MarshalJSON() ([]byte, error) {
	type fields Fix
	f.Edits = list(f.Edits)
	return marshal(fields(f))
}

func (o Outcome) completed() Outcome {
	o.Notice = Notice
	o.ArtifactURIs = list(o.ArtifactURIs)
	o.Changes = list(o.Changes)
	o.Sandbox.Unenforced = list(o.Sandbox.Unenforced)
	return o
}

func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// marshal leaves the escaping of <, > and & to the caller's encoder.
func marshal(v any) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return b.Bytes(), err
}
