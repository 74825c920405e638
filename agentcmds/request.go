package agentcmds

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"example.com/verify/dsl"
	"example.com/verify/internal/textfile"
	"example.com/verify/result"
)

const (
	maxRequest   = 256 << 10
	maxText      = 16 << 10
	maxArguments = 4096
	maxTimeout   = 24 * time.Hour

	requestForm = `send one JSON object with "profile" and "extraArgs", or with "line"; ` +
		`it may also have "workingDirectory", "reason", "timeoutSeconds" and "memory"`
)

// readRequest reads one JSON request. Its error is meant for the model.
func readRequest(r io.Reader) (result.Request, error) {
	var req result.Request
	text, err := io.ReadAll(io.LimitReader(textfile.Decode(r), maxRequest+1))
	if err != nil {
		return req, fmt.Errorf("read the request: %w", err)
	}
	if len(text) > maxRequest {
		return req, fmt.Errorf("the request is larger than %s; send a shorter one", humanize.IBytes(maxRequest))
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&req); err == nil {
		if _, err = decoder.Token(); errors.Is(err, io.EOF) {
			return req, nil
		}
		err = errors.New("more text follows it")
	}
	return result.Request{}, fmt.Errorf("the request is malformed: %s; %s", whatIsMalformed(err), requestForm)
}

func whatIsMalformed(err error) string {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Sprintf("%s cannot be a JSON %.20s", strings.TrimSpace("its value "+wrong.Field), wrong.Value)
	}
	if errors.Is(err, io.EOF) {
		return "it is empty"
	}
	return fmt.Sprintf("%.*s", maxQuoted, strings.TrimPrefix(err.Error(), "json: "))
}

// checkShape refuses a request that is incomplete, contradictory or too large.
func checkShape(req result.Request) error {
	texts := append([]string{req.Profile, req.Line, req.WorkingDirectory, req.Reason, req.Memory}, req.ExtraArgs...)
	size, longest := 0, 0
	for _, text := range texts {
		size += len(text)
		longest = max(longest, len(text))
	}
	switch {
	case req.SchemaVersion != 0 && req.SchemaVersion != result.SchemaVersion:
		return refuseCommand("the request has schemaVersion %d, and this verify reads %d",
			req.SchemaVersion, result.SchemaVersion)
	case (req.Profile == "") == (req.Line == ""):
		return refuseCommand("a request has either a profile or a line; %s", requestForm)
	case req.Line != "" && len(req.ExtraArgs) > 0:
		return refuseCommand("a line takes no extraArgs; write them in the line")
	case size > maxRequest || len(req.ExtraArgs) > maxArguments || longest > maxText:
		return refuseArgument("the request is too large; it may have %d arguments, %s in one field and %s in all",
			maxArguments, humanize.IBytes(maxText), humanize.IBytes(maxRequest))
	}
	return nil
}

func isPlainText(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// adjustLimits gives a command the time and memory that the request asks for.
func adjustLimits(cmd *dsl.Command, req result.Request) error {
	if req.TimeoutSeconds < 0 || req.TimeoutSeconds > int(maxTimeout.Seconds()) {
		return refuseArgument("timeoutSeconds is %d; give a number from 1 to %.0f, or leave it out",
			req.TimeoutSeconds, maxTimeout.Seconds())
	}
	if req.TimeoutSeconds > 0 {
		cmd.Timeout = time.Duration(req.TimeoutSeconds) * time.Second
	}
	if req.Memory != "" {
		size, err := humanize.ParseBytes(req.Memory)
		if err != nil || size < humanize.MiByte || size > math.MaxInt64 {
			return refuseArgument(`memory is %s; give a size such as "4GiB", or leave it out`, quote(req.Memory))
		}
		cmd.Limits.Memory = int64(size)
	}
	return nil
}
