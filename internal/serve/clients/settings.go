package clients

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/verify/internal/textfile"
	"example.com/verify/internal/usage"
)

// The settings name the program without a path, since they are shared through the repository.
const program = "verify"

// A File is one of a client's settings files, as it should be.
type File struct {
	// Name is relative to the project root, and uses /.
	Name    string
	Changed bool

	text []byte
}

// A file is a place of settings, and how to add ours to what it holds.
type file struct {
	name  string
	merge func(text []byte) ([]byte, error)
}

// Settings works out the client's settings for the project at root, with the
// server and the hooks added. It writes nothing.
func (c Client) Settings(root string) ([]File, error) {
	var files []File
	for _, f := range c.files {
		old, err := os.ReadFile(filepath.Join(root, f.name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		text, err := f.merge(textfile.TrimBOM(old))
		if err != nil {
			return nil, usage.Errorf("%s: %w; nothing was changed, so mend the file and run this again", f.name, err)
		}
		text = textfile.KeepBOM(old, text)
		files = append(files, File{Name: f.name, Changed: !bytes.Equal(old, text), text: text})
	}
	return files, nil
}

// Write writes the file whole or not at all, keeping its mode and any link to it.
func (f File) Write(root string) error {
	return textfile.Replace(filepath.Join(root, f.Name), f.text)
}

// newline returns the line end that a text uses.
func newline(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// appended adds a paragraph to a text.
func appended(text []byte, paragraph string) []byte {
	switch {
	case len(text) == 0:
	case text[len(text)-1] == '\n':
		paragraph = "\n" + paragraph
	default:
		paragraph = "\n\n" + paragraph
	}
	return append(bytes.Clone(text), bytes.ReplaceAll([]byte(paragraph), []byte("\n"), []byte(newline(text)))...)
}

// personsCommands are the subcommands that approve a request or move the base,
// which the agent must not run.
func personsCommands() []string { return []string{"approve", "accept", "hook", "repair"} }

// denyRules formats a rule for each of the person's commands.
func denyRules(format string) []string {
	var rules []string
	for _, command := range personsCommands() {
		rules = append(rules, fmt.Sprintf(format, program, command))
	}
	return rules
}

// rulesFile is a file of ours, to which the person may have added. It is given the rules that it lacks.
func rulesFile(name string, rules []string) file {
	return file{name: name, merge: func(text []byte) ([]byte, error) {
		for _, rule := range rules {
			if !bytes.Contains(textfile.Plain(text), []byte(rule)) {
				text = appended(text, rule+"\n")
			}
		}
		return text, nil
	}}
}

type server struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

func addServer(d *document) {
	d.setDefault(server{Command: program, Args: []string{"mcp"}}, "mcpServers", program)
}
