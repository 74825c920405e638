package sandbox

import (
	"strings"

	"example.com/verify/internal/secretfile"
	"example.com/verify/internal/textfile"
)

// Credentials returns the passwords in the tools' settings and in the caller's mirror and
// proxy variables. Some command may be given each, so the caller should redact them.
func (s *Sandbox) Credentials() []string {
	var values []string
	for _, tool := range s.host.Tools {
		for _, settings := range tool.Settings {
			for _, text := range readAllSettings(user{hostEnv: s.host.Env}.settings(tool, settings).source) {
				if len(text) > 0 {
					values = append(values, secretfile.Passwords(string(textfile.Plain(text)))...)
				}
			}
		}
	}
	for _, entry := range s.online() {
		_, value, _ := strings.Cut(entry, "=")
		if strings.Contains(value, "@") || strings.Contains(value, "Password=") {
			values = append(values, secretfile.Passwords(strings.ReplaceAll(value, " ", "\n"))...)
		}
	}
	return values
}

// gitIdentityOnly keeps what a test needs to make a commit. It trusts every
// repository in sight, because the caller's git has opened the project's already.
func gitIdentityOnly(data []byte) []byte {
	clean := []byte("[safe]\n\tdirectory = *\n")
	section := ""
	for line := range strings.Lines(string(textfile.TrimBOM(data))) {
		line = strings.TrimSpace(line)
		name, _, _ := strings.Cut(strings.ToLower(line), "=")
		if strings.HasPrefix(line, "[") {
			section = name
		} else if listed("[user]name [user]email [init]defaultbranch", section+strings.TrimSpace(name)) {
			clean = append(clean, section+"\n\t"+line+"\n"...)
		}
	}
	return clean
}
