package capture

import (
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"net/url"
	"strings"
	"testing"
)

// Fake secrets are put together here so that no scanner takes them for real.
var (
	random    = strings.Repeat("a1B2c3D4e5", 4)
	github    = "ghp" + "_" + random[:36]
	jwt       = "eyJ" + "hbGciOiJIUzI1NiJ9." + "eyJ" + "zdWIiOiIxIn0." + random
	keyBegin  = "-----BEGIN RSA " + "PRIVATE KEY-----"
	keyEnd    = "-----END RSA " + "PRIVATE KEY-----"
	keyLine   = "MIIE" + random + "/+" + random[:18]
	keyLines  = []string{keyBegin, keyLine, keyLine, "Zm9vYmE=", keyEnd}
	leased    = "c0rrect h/rse+\"b&t<é>?~"
	redacting = []string{
		// What stands between « and » must go, and nothing else.
		"using «" + github + "».", "«AKIA" + "IOSFODNN7EXAMPLE»", "key «sk-" + "ant-api03-" + random + "»",
		"«npm" + "_" + random + "»",
		"«xoxb" + "-1234567890-" + random + "»", "«glpat" + "-" + random + "»", "«AIza" + random + "»",
		"«sk" + "_live_" + random + "»",
		"cookie «" + jwt + "».", "GH=«" + github + "»", "expected: <«" + github + "»> but was",
		"postgres://app:«hunter2»@db:5432/shop", "redis://:«p@ss»@db",
		"https://«" + random + "»@git.example/a.git",
		"> Authorization: Basic «dXNlcjpwYXNz»", "authorization: Bearer «abc.def-123»",
		"Proxy-Authorization: «" + random + "»",
		"{'Authorization': 'token «abc123»'}", "map[Authorization:[Bearer «abc123»]]",
		"sent Bearer «" + random + "» twice",
		"DB_PASSWORD=«hunter2»", "export API_KEY=«abcd» OTHER=1", "AWS_SECRET_ACCESS_KEY=«/" + random + "+=»",
		"MYSQL_PWD=«a&b;c,d»",
		"PGPASSWORD=«123456» psql", `SESSION_SECRET="«two words»"`, "SMTP_PASS='«it is»'",
		"SECRET_KEY_BASE=«abcdef»",
		"API_TOKEN=«123e4567-e89b-12d3-a456-426614174000»", "JWT_SECRET=«my.dotted.words»",
		"DB_PASSWORD=«password»",
		"password=«swordfish»", "login --password=«abcd» -v", "-Dsonar.token=«abcdef»",
		"spring.datasource.password=«swordfish»",
		"//registry.example/:_authToken=«abcdef»", "GET /a?access_token=«abcdef»&page=2",
		"Server=db;Password=«swordfish»;Port=1",
		`{"client_secret": "«hunter22»", "id": 1}`, "  password: «hunter22»", "X-Api-Key: «" + random + "»",
		"aws_secret_access_key = «" + random + "»",
		"Config{user=bob, password=«hunter22»}", "  API_TOKEN: '«s3cr3tvalue»',", "STRIPE_KEY=«abcdef»",
	}
	harmless = []string{
		"commit 3f786850e387550fdab836ed7e6dc881de23001b", "id=123e4567-e89b-12d3-a456-426614174000",
		"sha512-" + random + "==",
		"expected: <password=abc> but was: <password=abcd>", "expected: <token=" + random + "> but was",
		`assert token == "x"`,
		`E   assert "API_TOKEN=abcd" in text`, "Expected: \"password=hunter22\"", "tokens=5", "token=5",
		"MAX_TOKEN=4096", "max_tokens=100000",
		"    password = getPassword();", "token := lexer.Next()", "connect(password=password, token=self.token)",
		"    api_key=api_key,",
		"token = base64UrlEncodedString", "password=os.environ['PASSWORD']", "password: string;",
		"let token: Option<String> = None;",
		`String password = "abc";`, `log("token=" + token + ", x")`, "token => token.kind", "Token::Ident(name)",
		"tests::token::parses_2_things",
		"test_login[password=hunter22] PASSED", "--- FAIL: TestLogin/password=hunter22 (0.00s)",
		"PASS: TestSomething123", "--- PASS: Test1a2b3c4d5e6f7g8h",
		"PASS=12 FAIL=0", "PWD=/home/dev/shop", "OLDPWD=/a", "PASSWORD_FILE=/run/secrets/db",
		"GOOGLE_APPLICATION_CREDENTIALS=/home/dev/key.json",
		"TOKEN=$TOKEN", "TOKEN=${{ secrets.TOKEN }}", "PASSWORD=****", "PASSWORD= USER=bob", "USE_AUTH=true",
		"API_KEY=<your key>", "cache_key=" + random,
		"src/auth/token:12:5: error", "bin/token:123456:1:warning1", "Unexpected token: identifier123",
		"com.acme:auth-token:jar:1.2.3-rc1", "com.acme:oauth2-token:1.2.3-rc1-SNAPSHOT",
		"git@git.example:a/b.git", "ssh://git@git.example:22/a", "http://localhost:3000/@vite/client",
		"https://user:${TOKEN}@git.example",
		"Authorization: Bearer token is missing", "authorization failed: try again",
		"expected Authorization: Bearer abc123",
		"task-0123456789abcdefghijklmn", "npm_config_registry", "sk_test_helper",
		"-----BEGIN PUBLIC KEY-----\n" + keyLine,
	}
)

func unmarked(s string) string { return strings.NewReplacer("«", "", "»", "").Replace(s) }

// marked replaces each marker with «».
func marked(s string) string {
	for {
		before, rest, found := strings.Cut(s, "[REDACTED:")
		if !found {
			return s
		}
		_, after, _ := strings.Cut(rest, "]")
		s = before + "«»" + after
	}
}

func TestSecretsAreHiddenHoweverTheLineIsWrapped(t *testing.T) {
	r := NewRedactor(nil)
	for _, c := range redacting {
		before, _, _ := strings.Cut(c, "«")
		_, after, _ := strings.Cut(c, "»")
		want := before + "«»" + after
		once := r.Text(unmarked(c))
		if marked(once) != want || r.Text(once) != once {
			t.Errorf("got %q, then %q, want %q", once, r.Text(once), want)
		}
		line, _ := json.Marshal("one\n" + unmarked(c) + "\ntwo")
		var got string
		if err := json.Unmarshal([]byte(r.Text(string(line))), &got); err != nil ||
			marked(got) != "one\n"+want+"\ntwo" {
			t.Errorf("in JSON: got %q, %v, want %q", got, err, want)
		}
		element, _ := xml.Marshal("one\n" + unmarked(c))
		if err := xml.Unmarshal([]byte(r.Text(string(element))), &got); err != nil || marked(got) != "one\n"+want {
			t.Errorf("in XML: got %q, %v, want %q", got, err, want)
		}
	}
}

func TestHarmlessTextIsLeftAlone(t *testing.T) {
	r := NewRedactor(nil)
	for _, text := range harmless {
		line, _ := json.Marshal(text)
		for _, form := range []string{text, string(line)} {
			if got := r.Text(form); got != form {
				t.Errorf("got %s, want %s", got, form)
			}
		}
	}
}

func TestMarkersNameTheKind(t *testing.T) {
	got := NewRedactor([]string{leased}).Text("GITHUB_TOKEN=" + github + " " + jwt + " a://b:cdef@g X_SECRET=hijk " +
		leased)
	if want := "GITHUB_TOKEN=" + tokenMarker + " " + jwtMarker + " a://b:" + passwordMarker + "@g X_SECRET=" +
		credentialMarker + " " + secretMarker; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestExactValuesAreHiddenInEverySpelling(t *testing.T) {
	r := NewRedactor([]string{leased, "", "ab", "first line\r\nsecond line\n", "overlap-1234", "1234-overlapping"})
	quoted, _ := json.Marshal(leased)
	for _, form := range []string{
		leased, leased[:5] + "\x1b[31m" + leased[5:], url.QueryEscape(leased), url.PathEscape(leased),
		string(quoted[1 : len(quoted)-1]),
		`c0rrect h/rse+\"b&t<\u00e9>?~`, "c0rrect h/rse+&quot;b&amp;t&lt;é&gt;?~",
		base64.StdEncoding.EncodeToString([]byte(leased)),
		"second line", `first line\r\nsecond line`, "overlap-1234-overlapping",
	} {
		if got := r.Text("ab(" + form + ")"); got != "ab("+secretMarker+")" {
			t.Errorf("%q became %q", form, got)
		}
	}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
		for _, user := range []string{"a:", "ab:", "abc:"} {
			got := r.Text(encoding.EncodeToString([]byte(user + leased + "\n")))
			if left := strings.Replace(got, secretMarker, "", 1); len(left) > 12 {
				t.Errorf("after %q: %q is left", user, got)
			}
		}
	}
}

func TestAValueThatCutsAnEscapeTakesAllOfIt(t *testing.T) {
	for _, c := range []struct{ secret, in, want string }{
		{"c0rrect", `"a\u003c0rrect"`, `"a«»"`},
		{"nimble", `"a\nimble"`, `"a«»"`},
		{"nimble", `"a\\nimble"`, `"a\\«»"`},
		{"nimble", `"a\\\nimble"`, `"a\\«»"`},
		{`abcd\`, `"abcd\"e"`, `"«»e"`},
		{";abc", "a&lt;abc&gt;", "a«»&gt;"},
		{"abc&", "&lt;abc&#34;d", "&lt;«»d"},
	} {
		if got := marked(NewRedactor([]string{c.secret}).Text(c.in)); got != c.want {
			t.Errorf("%s in %s: got %s, want %s", c.secret, c.in, got, c.want)
		}
	}
}

func TestPrivateKeys(t *testing.T) {
	r := NewRedactor(nil)
	for name, c := range map[string]struct{ in, want string }{
		"plain":       {"a\n" + strings.Join(keyLines, "\n") + "\nb\n", "a\n«»\nb\n"},
		"indented":    {"key: |\n  " + strings.Join(keyLines, "\r\n  ") + "\nb", "key: |\n  «»\nb"},
		"in JSON":     {`{"k":"` + strings.Join(keyLines, `\n`) + `\n","b":1}`, `{"k":"«»\n","b":1}`},
		"on one line": {strings.Join(keyLines, " ") + " b", "«» b"},
		"logged": {
			"[INFO] " + strings.Join(keyLines, "\n[INFO] "), strings.Repeat("[INFO] «»\n", 4) + "[INFO] «»",
		},
		"JSON lines": {
			`{"o":"` + strings.Join(keyLines, "\\n\"}\n{\"o\":\"") + "\\n\"}\n",
			strings.Repeat(`{"o":"«»\n"}`+"\n", 5),
		},
		"encrypted": {
			keyBegin + "\nProc-Type: 4,ENCRYPTED\n\n" + keyLine + "\n" + keyEnd + "\n",
			"«»\nProc-Type: 4,ENCRYPTED\n\n",
		},
		"short":           {keyBegin + "\nMIIEowIBAAKCAQEA\nabcdEFGH1234ijkl\n" + keyEnd + "\n", "«»\n"},
		"cut, then whole": {keyBegin + "\n" + keyLine + "\n" + strings.Join(keyLines, "\n") + "\n", "«»\n«»\n"},
		"escaped slashes": {strings.ReplaceAll(strings.Join(keyLines, `\n`), "/", `\/`), "«»"},
		"no end":          {keyBegin + "\n" + keyLine + "\nFAIL\n" + keyLine + "\n", "«»\nFAIL\n" + keyLine + "\n"},
		"only a begin": {
			"want " + keyBegin + "\n/home/dev/shop/src/main/java/com/acme/Cart.java:1: error\ncommit " +
				strings.Repeat("3f", 20),
			"want «»\n/home/dev/shop/src/main/java/com/acme/Cart.java:1: error\ncommit " + strings.Repeat("3f", 20),
		},
	} {
		if got := marked(r.Text(c.in)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
