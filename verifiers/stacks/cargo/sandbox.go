package cargo

import (
	"example.com/verify/internal/toolneeds"
)

func sandboxNeeds() toolneeds.Tool {
	return toolneeds.Tool{
		Programs:   []string{"cargo", "rustup"},
		Toolchains: []string{".rustup", ".cargo/bin"},
		Variables: toolneeds.Variables{
			Toolchains: []string{"RUSTUP_HOME"},
			Always:     []string{"CARGO_HOME", "RUSTUP_TOOLCHAIN"},
			Mirrors:    []string{"RUSTUP_DIST_SERVER"},
			Files:      []string{"CARGO_HTTP_CAINFO"},
			Proxies:    []string{"CARGO_HTTP_PROXY"},
		},
		Settings: []toolneeds.Settings{
			{Path: ".cargo/config.toml", Scrub: toolneeds.WithoutCredentialLines},
			{Path: ".cargo/config", Scrub: toolneeds.WithoutCredentialLines},
			// These hold the token that publishes.
			{Path: ".cargo/credentials.toml", Hidden: true},
			{Path: ".cargo/credentials", Hidden: true},
		},
		Folders: []toolneeds.Folder{
			{Usual: ".cargo", Variable: "CARGO_HOME", Keyed: ".cargo/registry"},
			{Usual: ".rustup", Variable: "RUSTUP_HOME", Keyed: ".rustup"},
		},
		Adapt:       adapt,
		Unreachable: []string{"spurious network error", "couldn't connect to server"},
		Offline:     []string{"but --offline was specified", "you're using offline mode", "are in the offline mode"},
		NotFound:    []string{"no matching package named", "failed to select a version for the requirement"},
		Downloaders: []string{"cargo fetch", "cargo install", "cargo update"},
		TooOld: []string{
			"requires rustc", "not supported by the following package", "feature `edition20",
			"version of cargo is older", "lock file version 4 requires", "' is not installed",
			"is not installed for the toolchain",
		},
		Absent: []string{
			"target may not be installed", "required by crate `", "the pkg-config command could not be found",
			"could not find directory of openssl", "unable to find libclang", "could not find `protoc`",
			"is `cmake` not installed", "linker `…` not found",
		},
	}
}

func adapt(s toolneeds.Sandbox) []toolneeds.Variable {
	// Cargo prefers a proxy in its own settings to HTTPS_PROXY.
	vars := s.Proxied("CARGO_HTTP_PROXY")
	if !s.MayWrite(".rustup") { // Then rustup names the toolchain that it lacks.
		vars = append(vars, toolneeds.Variable{Name: "RUSTUP_AUTO_INSTALL", Value: "0"})
	}
	return vars
}
