package annotate

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"strings"

	"example.com/verify/internal/secretfile"
	"example.com/verify/internal/textfile"
	"example.com/verify/result"
)

const (
	maxSourceFile = 8 << 20
	maxSourceLine = 500
)

// Quote sets the source line of each problem. A tool may name any place, so it
// reads only regular files inside root, through no link, that are neither secret
// nor hidden.
func Quote(problems []result.Problem, root string, hidden func(name string) bool) {
	byFile := map[string][]*result.Problem{}
	for i := range problems {
		if p := &problems[i]; p.Line > 0 && fs.ValidPath(p.Path) {
			byFile[p.Path] = append(byFile[p.Path], p)
		}
	}
	for name, inFile := range byFile {
		if hidden(name) || secretfile.Is(root, name) {
			continue
		}
		lines := bytes.Split(textfile.TrimBOM(readSource(root, name)), []byte("\n"))
		for _, p := range inFile {
			if p.Line <= len(lines) {
				line := bytes.TrimRight(lines[p.Line-1], " \t\r")
				if len(line) <= maxSourceLine { // a cut line might end in part of a secret, which no redactor knows
					p.SourceLine = string(line)
				}
			}
		}
	}
}

func readSource(root, name string) []byte {
	project := os.DirFS(root)
	for step := name; step != "."; step = path.Dir(step) {
		info, err := fs.Lstat(project, step)
		if err != nil || strings.EqualFold(info.Name(), ".git") {
			return nil
		}
		if !info.IsDir() && (!info.Mode().IsRegular() || info.Size() > maxSourceFile) {
			return nil
		}
	}
	text, _ := fs.ReadFile(project, name)
	return text
}
