package capture

import "bytes"

// A shape is a family of tokens that their issuer made easy to recognise.
type shape struct {
	prefixes []string
	// body is the alphabet after the prefix, and least the fewest bytes of it.
	body  func(byte) bool
	least int
	// common prefixes also occur in ordinary names, so the token must be a word
	// of its own and have a digit or a capital.
	common bool
}

func tokenRules() []rule {
	isWord := func(b byte) bool { return isAlnum(b) || b == '_' }
	isBase32 := func(b byte) bool { return isUpper(b) || isDigit(b) }
	isPath := func(b byte) bool { return isAlnum(b) || b == '/' }
	shapes := []shape{
		{prefixes: []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, body: isAlnum, least: 20},
		{prefixes: []string{"github_pat_"}, body: isWord, least: 40},
		{prefixes: []string{"glpat-", "glrt-", "gldt-", "glptt-", "glcbt-"}, body: isToken, least: 20},
		{prefixes: []string{"AKIA", "ASIA"}, body: isBase32, least: 16, common: true},
		{prefixes: []string{"AIza"}, body: isToken, least: 35, common: true},
		{prefixes: []string{"ya29.", "GOCSPX-"}, body: isToken, least: 24},
		{prefixes: []string{"xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-1-"}, body: isToken, least: 16},
		{prefixes: []string{"hooks.slack.com/services/"}, body: isPath, least: 30},
		{
			prefixes: []string{"sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"}, body: isAlnum, least: 16,
			common: true,
		},
		{
			prefixes: []string{"sk-ant-", "sk-proj-", "sk-svcacct-", "sk-admin-", "sk-or-v1-"}, body: isToken,
			least: 20, common: true,
		},
		{prefixes: []string{"sk-"}, body: isAlnum, least: 20, common: true},
		{
			prefixes: []string{"npm_", "hf_", "gsk_", "dop_v1_", "shpat_", "rubygems_", "lin_api_"}, body: isAlnum,
			least: 30,
		},
		{prefixes: []string{"pypi-AgE", "dckr_pat_", "ATATT3", "AGE-SECRET-KEY-1"}, body: isToken, least: 24},
		{prefixes: []string{"hvs.", "hvb."}, body: isToken, least: 24, common: true},
		{prefixes: []string{"SG."}, body: isDotted, least: 66, common: true},
	}
	rules := []rule{{literal: "eyJ", match: matchJWT}}
	for _, s := range shapes {
		for _, prefix := range s.prefixes {
			rules = append(rules, s.rule(prefix))
		}
	}
	return rules
}

func (s shape) rule(prefix string) rule {
	return rule{literal: prefix, match: func(text []byte, at int) span {
		if !hasPrefix(text[at:], prefix) || s.common && !startsWord(text, at) {
			return span{}
		}
		from := at + len(prefix)
		body := text[from:skip(upTo(text, from, glance), from, s.body)]
		if len(body) < s.least || s.common && !has(body, isDigit) && !has(body, isUpper) {
			return span{}
		}
		return span{at, skip(text, from, s.body), tokenMarker}
	}}
}

// matchJWT finds three or more parts in base64, of which the first is a JSON object.
func matchJWT(text []byte, at int) span {
	if !hasPrefix(text[at:], "eyJ") || !startsWord(text, at) {
		return span{}
	}
	header := skip(text, at, isToken)
	if header-at < 10 || byteAt(text, header) != '.' {
		return span{}
	}
	if byteAt(text, skip(text, header+1, isToken)) != '.' {
		return span{}
	}
	token := bytes.TrimRight(text[at:skip(text, header, isDotted)], ".")
	return span{at, at + len(token), jwtMarker}
}
