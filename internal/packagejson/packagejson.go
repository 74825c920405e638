// Package packagejson reads the manifest of a Node package, and finds the members of a workspace.
package packagejson

import (
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/verify/internal/glob"
)

// A Manifest is what a package.json says.
type Manifest struct {
	Name                 string
	Main                 json.RawMessage
	Bin                  json.RawMessage
	Exports              json.RawMessage
	PackageManager       string
	Scripts              map[string]string
	Workspaces           json.RawMessage
	ESLintConfig         json.RawMessage
	Prettier             json.RawMessage
	Dependencies         map[string]string
	DevDependencies      map[string]string
	OptionalDependencies map[string]string
	PeerDependencies     map[string]string
}

// A SyntaxError says where a manifest stops being JSON.
type SyntaxError struct {
	Line int
	error
}

// Parse reads a manifest. Like npm, it passes over a field of an unexpected type.
func Parse(text string) (Manifest, *SyntaxError) {
	var m Manifest
	if err, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &m)); ok {
		return m, &SyntaxError{Line: 1 + strings.Count(text[:max(0, err.Offset-1)], "\n"), error: err}
	}
	return m, nil
}

// Programs returns, by their names, the files that the manifest has under bin, from its folder.
func (m Manifest) Programs() (byName map[string]string) {
	var one string
	if json.Unmarshal(m.Bin, &one) == nil && one != "" {
		return map[string]string{path.Base(m.Name): one}
	}
	_ = json.Unmarshal(m.Bin, &byName) // Any other value names none.
	return byName
}

// ScriptLine returns the line of a manifest's text on which a script is defined, or 1.
func ScriptLine(text, script string) int {
	start := max(0, strings.Index(text, `"scripts"`))
	for _, key := range []string{`"` + script + `":`, `"` + script + `"`} {
		if i := strings.Index(text[start:], key); i >= 0 {
			return 1 + strings.Count(text[:start+i], "\n")
		}
	}
	return 1
}

// DependsOn reports whether an install of the package brings in another.
func (m Manifest) DependsOn(name string) bool {
	return m.DevDependencies[name]+m.Dependencies[name]+m.OptionalDependencies[name] != ""
}

// Members returns the folders of the packages in the workspace at dir, relative to dir.
// The files are the project's, sorted. pnpmWorkspace is the text of pnpm-workspace.yaml, if there is one.
func (m Manifest) Members(files []string, dir, pnpmWorkspace string) []string {
	var listed struct{ Packages []string }
	if json.Unmarshal(m.Workspaces, &listed.Packages) != nil {
		_ = json.Unmarshal(m.Workspaces, &listed) // the form of Yarn and Bun, or none
	}
	if pnpmWorkspace != "" {
		_ = yaml.Unmarshal([]byte(pnpmWorkspace), &listed) // pnpm will say what is wrong
	}
	if len(listed.Packages) == 0 {
		return nil
	}
	var wanted, unwanted glob.Set
	for _, pattern := range listed.Packages {
		if rest, negated := strings.CutPrefix(pattern, "!"); negated {
			unwanted = append(unwanted, path.Join(rest, "package.json"))
		} else {
			wanted = append(wanted, path.Join(pattern, "package.json"))
		}
	}
	prefix := strings.TrimPrefix(dir+"/", "./")
	start, _ := slices.BinarySearch(files, prefix)
	var members []string
	for _, file := range files[start:] {
		name, below := strings.CutPrefix(file, prefix)
		if !below {
			break
		}
		isManifest := strings.HasSuffix(name, "/package.json") && !strings.Contains(name, "node_modules/")
		if isManifest && wanted.Match(name) && !unwanted.Match(name) {
			members = append(members, path.Dir(name))
		}
	}
	return members
}
