package kit

import (
	"encoding/json"
	"strings"
)

// maxIndentedJSON bounds a JSON value that is gathered from a log. A report file has no such limit.
const maxIndentedJSON = 64 << 20

// An IndentedJSON gathers an indented JSON object that a tool printed among other lines.
type IndentedJSON struct {
	text []byte
	// closer starts the object's last line. It is empty while no object is open.
	closer string
}

// Open starts an object at its first member, by which the caller knew it.
func (s *IndentedJSON) Open(member, closer string) {
	s.text, s.closer = append([]byte("{"), member...), closer
}

// IsOpen reports whether an object is being gathered.
func (s *IndentedJSON) IsOpen() bool { return s.closer != "" }

// Add takes the next line. After the last, it reports whether the object decoded into v.
func (s *IndentedJSON) Add(line string, v any) bool {
	if !strings.HasPrefix(line, s.closer) && Indented(line) && len(s.text) < maxIndentedJSON {
		s.text = append(s.text, line...)
		return false
	}
	err := json.Unmarshal(append(s.text, '}'), v)
	*s = IndentedJSON{}
	return err == nil
}
