package result

// A NotChecked is a check of the project's own that no stage runs.
type NotChecked struct {
	// Command is the check as the project wrote it.
	Command string `json:"command"`
	// Source is the file that names it, and the line if that is known: ".github/workflows/ci.yml:31".
	Source string `json:"source"`
	Reason string `json:"reason"`
}
