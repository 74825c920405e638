package cargo

import (
	"path"
	"regexp"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"example.com/verify/internal/glob"
	"example.com/verify/verifiers/kit"
)

type cargoFacts struct {
	// Workspace means that every member is to be checked, and not only those that the manifest makes the default.
	Workspace       bool
	Clippy, Rustfmt bool
}

type cargoManifest struct {
	Workspace *struct {
		Exclude        []string
		DefaultMembers []string `toml:"default-members"`
	}
}

func detect(f kit.Folder) *kit.Build {
	var manifest cargoManifest
	text := f.Read("Cargo.toml")
	_ = toml.Unmarshal([]byte(text), &manifest) // cargo will say what is wrong
	facts := cargoFacts{
		Workspace: manifest.Workspace != nil && manifest.Workspace.DefaultMembers == nil,
		Clippy:    f.Nearest("clippy.toml", ".clippy.toml") != "" || regexp.MustCompile(`(?m)^\[(workspace\.)?lints\.clippy`).MatchString(text),
		Rustfmt:   f.Nearest("rustfmt.toml", ".rustfmt.toml") != "",
	}
	return &kit.Build{
		Variables: func() any { return facts },
		Includes: func(dir string) bool {
			if path.Base(dir) == "fuzz" { // cargo-fuzz's crate, which needs a nightly compiler
				return true
			}
			// Cargo refuses a crate below a workspace unless it is a member, excluded, or a workspace itself.
			var own cargoManifest
			_ = toml.Unmarshal([]byte(f.Sub(dir).Read("Cargo.toml")), &own)
			return manifest.Workspace != nil && own.Workspace == nil &&
				!slices.ContainsFunc(manifest.Workspace.Exclude, func(excluded string) bool { return glob.Within(path.Clean(excluded), dir) })
		},
	}
}
