package sandbox

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// maxSettings is the size past which a file is not taken for settings.
const maxSettings = 1 << 20

// gradleSettings are the files in ~/.gradle that Gradle's home in the sandbox links to.
const gradleSettings = "gradle.properties init.gradle init.gradle.kts init.d"

// A scrubber returns a file's text without its credentials, or nil to leave the file out.
type scrubber func([]byte) []byte

// showSettings shows the tools' own settings. A command with network has them
// whole, since a mirror may want a password. One without still needs some: Maven,
// npm, Cargo and Gradle file what they fetched under the mirror's name.
func (v *view) showSettings(j *job) {
	env, online := environment(j.Env), j.online()
	show := func(path string, scrub scrubber) {
		if online {
			v.showTools(path)
		} else if scrub != nil {
			v.showWithout(path, scrub)
		}
	}
	cargo := cmp.Or(env.get("CARGO_HOME"), filepath.Join(v.home, ".cargo"))
	for _, name := range []string{"config.toml", "config"} {
		show(filepath.Join(cargo, name), withoutCredentialLines)
	}
	v.hide(filepath.Join(cargo, "credentials"))
	v.hide(filepath.Join(cargo, "credentials.toml"))
	show(filepath.Join(v.home, ".m2/settings.xml"), mavenRepositoriesOnly)
	for _, name := range []string{".npmrc", ".yarnrc", ".yarnrc.yml", ".config/go/env", "Library/Application Support/go/env"} {
		show(filepath.Join(v.home, name), withoutCredentialLines)
	}
	for name := range strings.FieldsSeq(gradleSettings) {
		path := filepath.Join(v.home, ".gradle", name)
		if online || exists(path) && !mentionsCredentials(path) {
			v.showTools(path)
		}
	}
	v.standIn(filepath.Join(v.home, ".gitconfig"), gitIdentityOnly(readSettings(filepath.Join(v.home, ".gitconfig"))))
	if !online {
		return
	}
	for name := range strings.FieldsSeq(".config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .config/pnpm/rc .m2/settings-security.xml") {
		v.showTools(filepath.Join(v.home, name))
	}
	v.show("/etc/resolv.conf", read)
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if listed(networkFiles, strings.ToUpper(name)) {
			v.showTools(value)
		}
		if _, store, ok := strings.Cut(value, "-Djavax.net.ssl.trustStore="); ok {
			store, _, _ = strings.Cut(store, " ")
			v.showTools(store)
		}
	}
}

func (j *job) online() bool {
	return j.Network.Open || len(j.Network.Hosts) > 0
}

// showWithout shows a file, or a stand-in if scrub finds something to take out.
func (v *view) showWithout(path string, scrub scrubber) {
	data := readSettings(path)
	switch clean := scrub(data); {
	case data == nil || clean == nil:
	case bytes.Equal(clean, data):
		v.show(path, read)
	default:
		v.standIn(path, clean)
	}
}

func (v *view) standIn(path string, data []byte) {
	if !filepath.IsAbs(path) {
		return
	}
	resolved, links, ok := v.resolve(path)
	if !ok {
		resolved = realPath(path)
	}
	v.links = append(v.links, links...)
	v.files = append(v.files, standIn{name: path, path: resolved, data: data})
}

// readSettings returns nil for anything but a small, readable file.
func readSettings(path string) []byte {
	if info, err := os.Stat(path); err != nil || !filepath.IsAbs(path) || !info.Mode().IsRegular() || info.Size() > maxSettings {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}
