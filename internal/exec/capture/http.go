package capture

import "bytes"

func httpRules() []rule {
	return []rule{
		{literal: "://", match: matchURLPassword},
		{literal: "authorization", match: matchAuthorization},
		{literal: "bearer ", match: matchBearer},
	}
}

// matchURLPassword finds the password of scheme://user:password@host, or a token that stands as the user.
func matchURLPassword(text []byte, at int) span {
	start := at + len("://")
	end := skip(text, start, func(b byte) bool { return b > ' ' && !oneOf(b, "/?\"<>\\`") })
	host := bytes.LastIndexByte(text[start:end], '@')
	if host < 0 {
		return span{}
	}
	user, password, _ := bytes.Cut(text[start:start+host], []byte(":"))
	switch {
	case bytes.ContainsAny(user, ",'["): // The URL ended before the @.
		return span{}
	case !isPlaceholder(password):
		if looksRandom(user) && len(user) >= 32 {
			return span{start, start + host, passwordMarker}
		}
		return span{start + len(user) + 1, start + host, passwordMarker}
	case looksRandom(user):
		return span{start, start + len(user), tokenMarker}
	}
	return span{}
}

// matchAuthorization finds the credentials of a header, as sent or as a map prints it.
func matchAuthorization(text []byte, at int) span {
	name := at + len("authorization")
	sign := skip(text, name+len(quoteAt(text, name)), isSpace)
	if !oneOf(byteAt(text, sign), ":=") {
		return span{}
	}
	start := skip(text, sign+1, func(b byte) bool { return oneOf(b, ">[ \t") })
	start += len(quoteAt(text, start))
	word := skip(text, start, isToken)
	scheme := byteAt(text, word) == ' ' && isScheme(text[start:word])
	if scheme {
		start = skip(text, word, isSpace)
	}
	value := text[start:skip(upTo(text, start, glance), start, isCredential)]
	plausible := scheme && !isPlaceholder(value) && !isProse(value) && !inAssertion(text, at)
	if !plausible && !looksRandom(value) {
		return span{}
	}
	return span{start, skip(text, start, isCredential), authorizationMarker}
}

func isScheme(word []byte) bool {
	switch string(bytes.ToLower(word)) {
	case "basic", "bearer", "token", "bot", "apikey", "api-key", "key", "negotiate", "ntlm", "oauth", "ssws", "dpop":
		return true
	}
	return false
}

// isProse reports whether value may be the next word of a sentence, as in "Bearer token is missing".
func isProse(value []byte) bool {
	return len(value) < 12 && all(bytes.TrimSuffix(value, []byte(".")), isLower)
}

// matchBearer finds a bearer token that is printed without its header.
func matchBearer(text []byte, at int) span {
	start := at + len("bearer ")
	if !looksRandom(text[start:skip(upTo(text, start, glance), start, isCredential)]) {
		return span{}
	}
	return span{start, skip(text, start, isCredential), authorizationMarker}
}

// isCredential reports whether b may be part of RFC 9110's token68, or part a user from a key.
func isCredential(b byte) bool { return isAlnum(b) || oneOf(b, "-._~+/=:%|") }
