package remote

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"regexp"
	"strings"

	"golang.org/x/mod/sumdb/note"

	"example.com/verify/internal/usage"
)

// GenerateKey returns a new Ed25519 key pair. Reports show its name beside the results that it signed.
func GenerateKey(name string) (public, private string, err error) {
	if !regexp.MustCompile(`^[\w.@-]{1,64}$`).MatchString(name) {
		return "", "", usage.Errorf("%q cannot name a key; use up to 64 letters, digits and signs of . _ - @", name)
	}
	private, public, err = note.GenerateKey(rand.Reader, name)
	return public, private, err
}

type keyPair struct {
	signer   note.Signer
	verifier note.Verifier
	public   string
}

// parsePrivateKey returns errors that hold no part of the key.
func parsePrivateKey(text string) (*keyPair, error) {
	signer, err := note.NewSigner(strings.TrimSpace(text))
	if err != nil {
		return nil, err
	}
	encoded, err := base64.StdEncoding.DecodeString(secretPart(text))
	if err != nil || len(encoded) == 0 {
		return nil, errors.New("malformed private key")
	}
	// Package note derives a public key only when it generates a pair. The seed follows the byte of the algorithm.
	_, public, err := note.GenerateKey(bytes.NewReader(encoded[1:]), signer.Name())
	if err != nil {
		return nil, err
	}
	verifier, err := note.NewVerifier(public)
	if err != nil {
		return nil, err
	}
	return &keyPair{signer, verifier, public}, nil
}

// secretPart returns the last field of PRIVATE+KEY+NAME+HASH+SEED.
func secretPart(key string) string {
	fields := strings.SplitN(strings.TrimSpace(key), "+", 5)
	return fields[len(fields)-1]
}

// SecretValues returns what no output may show of a private key and a token.
func SecretValues(key, token string) []string {
	var values []string
	if key = strings.TrimSpace(key); key != "" {
		values = append(values, secretPart(key)) // the rest is in the public key too
	}
	if token = strings.TrimSpace(token); token != "" {
		values = append(values, token)
	}
	return values
}
