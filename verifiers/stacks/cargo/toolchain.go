package cargo

import (
	_ "embed" // for the script
	"maps"
	"runtime"
	"slices"
	"strings"

	"example.com/verify/verifiers/kit"
)

//go:embed release.sh
var releaseScript string

var deniesWarnings = kit.LazyRegexp(`(-D|--deny)[ =]*warnings`)

// toolchainObstacle says why no toolchain of this machine's can run a command, or returns "".
func (p *project) toolchainObstacle(in invocation) string {
	flags := in.Env["RUSTFLAGS"] + " " + in.Env["RUSTDOCFLAGS"]
	isNightly := strings.Contains(in.toolchain, "nightly")
	wantsNightly := strings.Contains(flags, "docsrs") || strings.Contains(flags, "-Z") || in.args.Has("-Z") ||
		in.subcommand == "fmt" && needsNightly(p.folder.Read(p.rustfmtConfig()))
	switch {
	case in.args.Has("--rust-version --version-range"):
		return "it installs older toolchains"
	case p.lacksToolchain(in) && !in.runsOnOtherReleases():
		return "it needs the " + in.toolchain + " toolchain"
	case in.subcommand == "miri", strings.Contains(flags, "sanitizer"), in.args.Has("-Z") && isNightly:
		return "it needs more of a nightly toolchain than its compiler"
	case wantsNightly && !isNightly && !strings.Contains(p.pinnedToolchain(), "nightly"):
		return "it needs a nightly toolchain"
	}
	return ""
}

func (p *project) pinnedToolchain() string {
	return p.folder.Read(p.folder.Nearest("rust-toolchain.toml", "rust-toolchain"))
}

func (p *project) wantsAnotherToolchain(in invocation) bool {
	return in.toolchain != "" && !strings.HasPrefix(in.toolchain, "stable") &&
		!strings.Contains(p.pinnedToolchain(), in.toolchain)
}

// lacksToolchain reports whether a command asks for a toolchain that rustup has not installed.
func (p *project) lacksToolchain(in invocation) bool {
	program := "/toolchains/" + strings.TrimSuffix(in.toolchain, "-"+hostTarget()) + "-" + hostTarget() + "/bin/"
	switch in.subcommand {
	case "fmt", "clippy":
		program += "cargo-" + in.subcommand
	default:
		program += "cargo"
	}
	return p.wantsAnotherToolchain(in) &&
		!p.folder.Installed("$RUSTUP_HOME"+program) && !p.folder.Installed("$HOME/.rustup"+program)
}

// runsOnOtherReleases reports whether a command asks for a numbered release of Rust, and another can stand in.
func (in invocation) runsOnOtherReleases() bool {
	return strings.HasPrefix(in.toolchain, "1.") && kit.IsAmong(claimed, in.subcommand)
}

// withToolchain makes a stage use the toolchain that its command asks for. Where this machine's
// stands in, the stage does not fail for warnings that the other may not have.
func (p *project) withToolchain(check kit.Check, in invocation) kit.Check {
	if !p.wantsAnotherToolchain(in) {
		return check
	}
	env := map[string]string{}
	maps.Copy(env, check.Env)
	if check.Env = env; !p.lacksToolchain(in) {
		env["RUSTUP_TOOLCHAIN"] = in.toolchain
		return check
	}
	p.Note(in.Check, "it runs with this machine's toolchain, and not with %s", in.toolchain)
	if in.subcommand == "clippy" {
		check.Command = append(kit.Union(check.Command, []string{"--"}), "--allow=unknown-lints")
	} else if env["RUSTFLAGS"] = deniesWarnings().ReplaceAllString(env["RUSTFLAGS"], ""); env["RUSTFLAGS"] == "" {
		delete(env, "RUSTFLAGS") // Even an empty one overrides the project's settings.
	}
	if kit.IsAmong("clippy doc", in.subcommand) {
		check.Command = slices.Concat([]string{"sh", "-ec", releaseScript, "cargo", in.toolchain}, check.Command)
	}
	return check
}

func hostTarget() string {
	cpu := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}
	system := map[string]string{"linux": "unknown-linux-gnu", "darwin": "apple-darwin", "windows": "pc-windows-msvc"}
	return cpu[runtime.GOARCH] + "-" + system[runtime.GOOS]
}
