package result

// A Plan says what a run would do, and why.
type Plan struct {
	SchemaVersion int    `json:"schemaVersion"`
	Config        Config `json:"config"`
	// Stages come each after those that it needs.
	Stages     []PlannedStage `json:"stages"`
	NotChecked []NotChecked   `json:"notChecked"`
	Notes      []string       `json:"notes"`
}

// A PlannedStage is one stage of a [Plan].
type PlannedStage struct {
	Name     string   `json:"name"`
	Needs    []string `json:"needs"`
	Command  []string `json:"command"`
	Dir      string   `json:"dir"`
	Advisory bool     `json:"advisory"`
	// Declared is the stage's block, or for a preset the line of the project's that chose it.
	Declared Location `json:"declared"`
	// Runs is false for a stage that is cached or has nothing to do.
	Runs   bool   `json:"runs"`
	Reason string `json:"reason"`
}
