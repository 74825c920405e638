package dsl

import (
	"time"
)

// A Secret is a variable of the caller's, lent to the commands that name it.
type Secret struct {
	Name, Env string
	// TTL is zero for as long as the command runs.
	TTL time.Duration
}

var secretSchema = schema{attributes: []string{"env", "ttl"}}

func (m *module) decodeSecrets() map[string]Secret {
	secrets := map[string]Secret{}
	for _, block := range m.named("secret") {
		m.checkName(block)
		secrets[block.Labels[0]] = decodeSecretBlock(block.Labels[0], m.openBlock(block, secretSchema))
	}
	return secrets
}

func decodeSecretBlock(name string, b body) Secret {
	s := Secret{Name: name}
	if !set(b, "env", &s.Env, value.secretVariable) {
		b.missing("env", `"NPM_TOKEN"`)
	}
	set(b, "ttl", &s.TTL, value.duration)
	return s
}

func (v value) secret() (Secret, bool) {
	ref, ok := referenceTo("secret")(v)
	return v.secrets[ref.name], ok
}
