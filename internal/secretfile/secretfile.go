// Package secretfile recognises the files of a project that hold credentials, and
// finds the values in them, and in the settings of tools, that must be redacted.
// Whether git tracks one, and so whether to hide it, is the caller's question.
package secretfile

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/textfile"
)

// headSize is how much of a file is searched for credentials.
const headSize = 64 << 10

// Is reports whether the project file holds credentials, by its name or, for
// kinds of file that are often public, by its content.
func Is(root, name string) bool {
	base := originalName(name)
	if IsEnvFile(base) {
		return true
	}
	switch base {
	case ".netrc", "_netrc", ".pgpass", ".git-credentials", ".pypirc", ".htpasswd",
		"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519":
		return true
	case ".npmrc", ".yarnrc.yml":
		return containsAny(root, name, "_auth", "_password", "npmAuth")
	case "credentials", "credentials.json", "credentials.toml", "service-account.json":
		return containsAny(root, name, "secret", "token", "PRIVATE KEY", "password")
	case "secrets.json", "secrets.yml", "secrets.yaml", "secrets.toml", "secrets.properties", ".secrets":
		return containsAny(root, name, "=", ":")
	case "master.key", ".vault-token", ".vault_pass":
		return true
	}
	switch path.Ext(strings.Replace(base, ".tfvars.json", ".tfvars", 1)) {
	case ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".tfstate":
		return true
	case ".tfvars":
		return len(Passwords(head(root, name))) > 0
	case ".pem", ".key", ".p8":
		return containsAny(root, name, "PRIVATE KEY")
	}
	namedLikeKey := (strings.HasPrefix(base, "id_") || strings.HasSuffix(base, "_key")) && path.Ext(base) == ""
	return namedLikeKey && containsAny(root, name, "PRIVATE KEY")
}

// originalName returns a file's name in lower case. For a backup or an editor's copy,
// it returns that of the file it was made from.
func originalName(name string) string {
	base := strings.Trim(strings.ToLower(path.Base(name)), "~#")
	switch ext := path.Ext(base); ext {
	case ".bak", ".backup", ".old", ".orig", ".save", ".swp", ".swo":
		return strings.TrimSuffix(base, ext)
	}
	return base
}

// IsEnvFile reports whether the name is that of a dotenv file, and not of a template for one.
func IsEnvFile(name string) bool {
	base := originalName(name)
	parts := strings.FieldsFunc(base, func(r rune) bool { return strings.ContainsRune(".-_", r) })
	dotenv := strings.HasPrefix(base, ".env") && parts[0] == "env" || strings.HasSuffix(base, ".env")
	if base != ".envrc" && base != ".dev.vars" && !dotenv {
		return false
	}
	return !slices.ContainsFunc(parts, func(part string) bool {
		public := []string{"example", "sample", "template", "dist", "defaults", "schema", "go", "js", "ts"}
		return slices.Contains(public, part)
	})
}

func containsAny(root, name string, markers ...string) bool {
	text := head(root, name)
	return slices.ContainsFunc(markers, func(marker string) bool { return strings.Contains(text, marker) })
}

// head returns the start of a regular file, or "".
func head(root, name string) string {
	full := filepath.Join(root, filepath.FromSlash(name))
	if info, err := os.Stat(full); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(full)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(textfile.Decode(file), headSize))
	return string(text)
}

// IsDependencyFolder reports whether a folder of this name holds other people's
// packages, whose sample keys are no secret and which a build must read.
func IsDependencyFolder(name string) bool {
	switch path.Base(name) {
	case "node_modules", "site-packages", ".venv", "venv", "vendor", ".yarn":
		return true
	}
	return false
}

// Find lists the project's secret files at any depth, ignored by git or not.
func Find(root string) []string {
	return find(root, ".", nil)
}

func find(root, dir string, found []string) []string {
	folder, err := os.Open(filepath.Join(root, filepath.FromSlash(dir)))
	if err != nil {
		return found
	}
	entries, _ := folder.ReadDir(-1)
	folder.Close()
	for _, entry := range entries {
		name := entry.Name()
		if dir != "." {
			name = dir + "/" + name
		}
		switch {
		case entry.Name() == ".git" || IsDependencyFolder(name):
		case entry.IsDir():
			found = find(root, name, found)
		case Is(root, name):
			found = append(found, name)
		}
	}
	return found
}
