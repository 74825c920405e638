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

func secretFields() fields[Secret] {
	variable := stringType("name", "NPM_TOKEN", value.secretVariable)
	return fields[Secret]{
		bind("env", variable, func(s *Secret) *string { return &s.Env },
			"the caller's environment variable that holds it").required(),
		bind("ttl", durationType(), func(s *Secret) *time.Duration { return &s.TTL },
			"a command that is given it is ended after this long").ifAbsent("no bound"),
	}
}

func secretBlock() *Block {
	return &Block{
		Type: "secret", Named: true, Meaning: "a variable of the caller's, given only to the commands that name it",
		Attributes: secretFields().describe(Secret{}),
	}
}

func (m *module) decodeSecrets() map[string]Secret {
	secrets := map[string]Secret{}
	for _, block := range m.named("secret") {
		m.checkName(block)
		secrets[block.Labels[0]] = decodeSecretBlock(block.Labels[0], m.openBlock(block))
	}
	return secrets
}

func decodeSecretBlock(name string, b body) Secret {
	s := Secret{Name: name}
	secretFields().decode(b, &s)
	secretFields().checkRequired(b)
	return s
}

func secretsType() valueType[[]Secret] {
	return appendingType("secrets", valueType[Secret]{
		Type: Type{Example: "secret.npm", RefersTo: "secret"}, read: value.secret,
		write: func(s Secret) string { return Reference("secret", s.Name) },
	})
}

func (v value) secret() (Secret, bool) {
	ref, ok := referenceTo("secret")(v)
	return v.secrets[ref.name], ok
}
