package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"example.com/verify/internal/textfile"
	"example.com/verify/internal/usage"
	"example.com/verify/result"
)

// The limits of a report that Read accepts.
const (
	maxReportBytes = 256 << 20
	maxStages      = 20_000
	// maxEntries bounds the report's own lists together: its stages, problems and notes.
	maxEntries = 250_000
	// maxInnerEntries bounds the lists within those, which are mostly tests.
	maxInnerEntries = 2_000_000
)

// Read loads a run report that was saved as JSON, in UTF-8 or, with a byte order
// mark, UTF-16. It refuses one that is too large, one from a newer schema, and
// one that contradicts itself. A refusal wraps [project.ErrUsage].
func Read(r io.Reader) (*result.Run, error) {
	limited := &io.LimitedReader{R: r, N: maxReportBytes + 1}
	data, err := io.ReadAll(textfile.Decode(limited))
	if err != nil {
		return nil, fmt.Errorf("read the report: %w", err)
	}
	if limited.N == 0 {
		return nil, usage.Errorf("the report is larger than the limit of %d MiB", maxReportBytes>>20)
	}
	run, err := decodeRun(data)
	if err != nil {
		return nil, usage.Errorf("%w", err)
	}
	return run, nil
}

func decodeRun(data []byte) (*result.Run, error) {
	const hint = "save one with `verify run --output json=FILE`"
	if outer, inner := countEntries(data); outer > maxEntries || inner > maxInnerEntries {
		return nil,
			fmt.Errorf("the report is past the limit of %d problems and stages, or of %d tests; "+
				"run fewer stages for each report", maxEntries, maxInnerEntries)
	}
	var run result.Run
	// A field of another type does not stop the decoding, so the version is known even then.
	err := json.Unmarshal(data, &run)
	verdicts := []result.Verdict{
		result.VerdictPassed, result.VerdictFailed, result.VerdictReview, result.VerdictError, result.VerdictCancelled,
	}
	switch {
	case run.SchemaVersion > result.SchemaVersion:
		return nil, fmt.Errorf("the report has schemaVersion %d, and this verify reads up to %d; upgrade verify",
			run.SchemaVersion, result.SchemaVersion)
	case len(bytes.TrimSpace(data)) == 0:
		return nil, errors.New("not a run report: it is empty; " + hint)
	case err != nil:
		return nil, fmt.Errorf("not a run report: %w; %s", err, hint)
	case run.SchemaVersion < 1 || run.Stages == nil || !slices.Contains(verdicts, run.Verdict):
		return nil, errors.New("not a run report: it needs a schemaVersion, a verdict and stages; " + hint)
	case len(run.Stages) > maxStages:
		return nil, fmt.Errorf("not a run report: it has more than %d stages; %s", maxStages, hint)
	case run.OK != (run.Verdict == result.VerdictPassed):
		return nil, fmt.Errorf("the report contradicts itself: ok is %t, but the verdict is %s", run.OK, run.Verdict)
	}
	return &run, nil
}

// countEntries counts the commas in the outermost lists of JSON, and in the lists
// within them. Once decoded, an entry may take a hundred times the size of its text.
func countEntries(data []byte) (outer, inner int) {
	const deepest = 10_000 // the decoder refuses more
	var open []byte
	quoted := false
	for i := 0; i < len(data) && len(open) <= deepest; i++ {
		switch char := data[i]; {
		case char == '\\':
			i++
		case char == '"':
			quoted = !quoted
		case quoted:
		case char == '[' || char == '{':
			open = append(open, char)
		case len(open) == 0:
		case char == ']' || char == '}':
			open = open[:len(open)-1]
		case char != ',' || open[len(open)-1] != '[':
		case len(open) <= 2:
			outer++
		default:
			inner++
		}
	}
	return outer, inner
}
