package secretfile

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestFind(t *testing.T) {
	const key = "-----BEGIN EC " + "PRIVATE KEY-----"
	secret := map[string]string{
		".env": "", "a/b/.ENV.local": "", "prod.env": "", "ssh/id_ed25519": "", "ssh/deploy_key": key,
		"tls/server.pem": key, "store.p12": "", ".npmrc": "//registry.example/:_authToken=x",
		".env~": "", "#.env#": "", ".env-prod": "", "id_rsa.bak": "", "a.tfstate.backup": "", "secrets.yml": "a: b",
		"prod.tfvars": `db_password = "pear"`,
	}
	public := map[string]string{
		".env.example": "", "src/.env.d.ts": "", "ssh/id_ed25519.pub": "", "tls/ca.pem": "-----BEGIN CERTIFICATE-----",
		"web/.npmrc": "save-exact=true", "node_modules/tls/test.key": key, "locale/en.key": "hello", "src/env": "",
		".env_example": "", ".environment": "", "dev.tfvars": `region = "north"`,
	}
	root := t.TempDir()
	var want []string
	for i, files := range []map[string]string{secret, public} {
		for name, text := range files {
			path := filepath.Join(root, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			if i == 0 {
				want = append(want, name)
			}
		}
	}
	got := Find(root)
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}
