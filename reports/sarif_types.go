package reports

import "example.com/verify/result"

// The part of SARIF 2.1.0 that we write.

type sarifLog struct {
	Schema  string          `json:"$schema"`
	Version string          `json:"version"`
	Runs    []sarifAnalysis `json:"runs"`
}

type sarifAnalysis struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	AutomationDetails struct {
		ID string `json:"id"`
	} `json:"automationDetails"`
	Invocations []sarifInvocation `json:"invocations"`
	ColumnKind  string            `json:"columnKind"`
	Results     []sarifResult     `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitempty"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID               string    `json:"id"`
	ShortDescription sarifText `json:"shortDescription"`
	FullDescription  sarifText `json:"fullDescription"`
	Help             sarifText `json:"help"`
	Properties       struct {
		Tags []result.Category `json:"tags,omitempty"`
	} `json:"properties"`
}

type sarifInvocation struct {
	ExecutionSuccessful bool                `json:"executionSuccessful"`
	ExitCodeDescription string              `json:"exitCodeDescription"`
	Notifications       []sarifNotification `json:"toolExecutionNotifications"`
}

type sarifNotification struct {
	Level   result.Severity `json:"level"`
	Message sarifText       `json:"message"`
}

type sarifResult struct {
	RuleID              string          `json:"ruleId"`
	RuleIndex           int             `json:"ruleIndex"`
	Level               result.Severity `json:"level"`
	Message             sarifText       `json:"message"`
	Locations           []sarifLocation `json:"locations"`
	PartialFingerprints struct {
		// GitHub's upload action adds its own primaryLocationLineHash, and warns of any other value there.
		Verify string `json:"verify/v1"`
	} `json:"partialFingerprints"`
	BaselineState string     `json:"baselineState,omitempty"`
	Fixes         []sarifFix `json:"fixes,omitempty"`
	Properties    struct {
		Verify sarifOwn `json:"verify"`
	} `json:"properties"`
}

// sarifOwn holds what a problem has and SARIF has no place for. Package parsers reads it back.
type sarifOwn struct {
	Kind      result.Kind     `json:"kind,omitempty"`
	Category  result.Category `json:"category,omitempty"`
	Stage     string          `json:"stage,omitempty"`
	Rule      string          `json:"rule,omitempty"`
	TestClass string          `json:"testClass,omitempty"`
	TestName  string          `json:"testName,omitempty"`
	Blocking  bool            `json:"blocking"`
}

type sarifText struct {
	Text     string `json:"text"`
	Markdown string `json:"markdown,omitempty"`
}

type sarifLocation struct {
	PhysicalLocation sarifPhysicalLocation `json:"physicalLocation"`
}

type sarifPhysicalLocation struct {
	ArtifactLocation sarifArtifact `json:"artifactLocation"`
	Region           sarifRegion   `json:"region,omitzero"`
}

type sarifArtifact struct {
	URI       string `json:"uri"`
	URIBaseID string `json:"uriBaseId"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn,omitempty"`
	EndLine     int `json:"endLine,omitempty"`
	EndColumn   int `json:"endColumn,omitempty"`
}

type sarifFix struct {
	Description     sarifText     `json:"description"`
	ArtifactChanges []sarifChange `json:"artifactChanges"`
}

type sarifChange struct {
	ArtifactLocation sarifArtifact      `json:"artifactLocation"`
	Replacements     []sarifReplacement `json:"replacements"`
}

type sarifReplacement struct {
	DeletedRegion   sarifRegion `json:"deletedRegion"`
	InsertedContent sarifText   `json:"insertedContent"`
}
