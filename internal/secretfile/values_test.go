package secretfile

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestValues(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{
			".env", "\ufeffexport DB_PASS=pear\r\nNODE_ENV=development\r\nPORT=8080\r\nUSE_TOKEN=true\r\n",
			[]string{"pear"},
		},
		{".env", "GREETING='two private words'\nAPI=http://localhost:3000/api\n", []string{"two private words"}},
		{".env", "A=quince-7a # old\n# TOKEN=medlar\n", []string{"medlar", "quince-7a", "quince-7a # old"}},
		{".env", "CERT=\"first line\nsecond line\"\n", []string{"first line\nsecond line"}},
		{".env", "DB=pg://ann:p%40ss@db/shop\n", []string{"p%40ss", "p@ss", "pg://ann:p%40ss@db/shop"}},
		{"a.tfvars", `db_password = "a\"b c"`, []string{`a"b c`, `a\"b c`}},
		{"secrets.json", `{"db":{"user":"ann","password":"pear"},"hook":"a/B/c/D/e"}`, []string{"a/B/c/D/e", "pear"}},
		{"secrets.yml", "db:\n  password: pear\n", []string{"pear"}},
		{".netrc", "machine a.example login ann password pear\n", []string{"pear"}},
		{".pgpass", "db:5432:*:ann:quince-7\n", []string{"db:5432:*:ann:quince-7", "quince-7"}},
		{"master.key", "0123456789abcdef\n", []string{"0123456789abcdef"}},
		{".npmrc", "registry=https://a.example/\n//a.example/:_auth=YW5uOnBlYXI=\n", []string{"YW5uOnBlYXI=", "pear"}},
		{"store.p12", "\x00\x01key=0123456789", nil},
	} {
		root := t.TempDir()
		if err := os.WriteFile(filepath.Join(root, c.name), []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := Values(root, c.name); !slices.Equal(got, c.want) {
			t.Errorf("%s of %q: got %q, want %q", c.name, c.text, got, c.want)
		}
	}
}

func TestPasswords(t *testing.T) {
	for text, want := range map[string][]string{
		"<server><username>ann</username><password>\n a&amp;b \n</password></server>": {"a&amp;b", "a&b"},
		"<passphrase><![CDATA[a<b]]></passphrase><password>${env.PASS}</password>":    {"a<b"},
		"repoPassword=pear\norg.gradle.jvmargs=-Xmx2g\n":                              {"pear"},
		"[registries.a]\ntoken = \"Bearer pear\"\n":                                   {"Bearer pear", "pear"},
		"index-url = https://ann:pear@a.example/simple\nurl = ssh://git@a.example\n":  {"pear"},
		"always-auth=true\n//a.example/:_authToken=${NPM_TOKEN}\n":                    nil,
	} {
		if got := Passwords(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestPasswordsOfHeadersAndCamelCaseNames(t *testing.T) {
	const text = "<property><name>Private-Token</name>\n<value>one1</value></property>\n" +
		"repoPass=two2\nnexusPwd : three3\n" +
		"bypass=none1\nindex-url = https://T0ken4four@host.example/simple\nurl = ssh://git@host.example"
	if got, want := Passwords(text), []string{"T0ken4four", "one1", "three3", "two2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
