package dsl

import (
	"net/url"
	"strings"

	"golang.org/x/mod/sumdb/note"
)

// Cache says where machines share their results. With no URL they share none.
type Cache struct {
	// URL has no slash at its end.
	URL string
	// Trust holds the public keys whose entries are believed.
	Trust []string
}

func cacheFields() fields[Cache] {
	address := stringType("URL", "https://cache.example.com/verify", value.cacheURL)
	key := stringType("key", "the public key from verify cache keygen", value.publicKey)
	return fields[Cache]{
		bind("url", address, func(c *Cache) *string { return &c.URL },
			"the HTTP server that holds the entries. An empty string turns sharing off").required(),
		bind("trust", appendingType("keys", key), func(c *Cache) *[]string { return &c.Trust },
			"the public keys, from `verify cache keygen`, whose entries are believed").required(),
	}
}

func cacheBlock() *Block {
	return &Block{
		Type: "cache", Once: true, Meaning: "where machines share their results",
		Attributes: cacheFields().describe(Cache{}),
	}
}

func (m *module) decodeCache() Cache {
	var c Cache
	if len(m.blocks["cache"]) == 0 {
		return c
	}
	b := m.single("cache")
	cacheFields().decode(b, &c)
	cacheFields().checkRequired(b)
	return c
}

// cacheURL accepts the empty string, with which a variable turns the shared cache off.
func (v value) cacheURL() (string, bool) {
	text, ok := v.text()
	if !ok || text == "" {
		return "", ok
	}
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return "", v.invalid("Invalid URL", `Write an HTTP address, such as "https://cache.example.com/verify".`)
	case u.User != nil:
		return "", v.invalid("Credentials in a URL", "Take them out, and set VERIFY_CACHE_TOKEN where verify runs.")
	case strings.ContainsAny(text, "?#"):
		return "", v.invalid("Invalid URL", `The names of entries are added to its end, so it cannot hold "?" or "#".`)
	}
	return strings.TrimRight(text, "/"), true
}

func (v value) publicKey() (string, bool) {
	key, ok := v.text()
	if !ok {
		return "", false
	}
	key = strings.TrimSpace(key)
	if strings.HasPrefix(key, "PRIVATE+KEY+") {
		return "", v.invalid("Private key in trust",
			"Whoever has read this can sign entries. Make a new pair with verify cache keygen.")
	}
	if _, err := note.NewVerifier(key); err != nil {
		return "", v.invalid("Invalid key", "Write the whole public key, as verify cache keygen printed it.")
	}
	return key, true
}

// The variables that hold this machine's private key, and its credentials for the server.
const (
	CacheKeyVariable   = "VERIFY_CACHE_KEY"
	CacheTokenVariable = "VERIFY_CACHE_TOKEN"
)

func (v value) secretVariable() (string, bool) {
	name, ok := v.envName()
	if strings.EqualFold(name, CacheKeyVariable) || strings.EqualFold(name, CacheTokenVariable) {
		return "", v.invalid("Reserved variable", "No command is given %s. It is for the shared cache alone.", name)
	}
	return name, ok
}
