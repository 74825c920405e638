package dsl

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
)

// Network says what a command may reach. The zero value is nothing.
type Network struct {
	Open bool
	// Hosts are names, *.suffixes or addresses, each with an optional port.
	Hosts []string
}

func networkType() valueType[Network] {
	t := Type{Name: "boolean, or hosts", Example: `["repo.example.com"]`, Choices: boolType().Choices}
	return valueType[Network]{Type: t, read: value.network, write: func(n Network) string {
		if len(n.Hosts) > 0 {
			return writeList(n.Hosts, Quote)
		}
		return strconv.FormatBool(n.Open)
	}}
}

func (v value) network() (Network, bool) {
	if open, ok := v.as(cty.Bool); ok {
		return Network{Open: open.True()}, true
	}
	if !isList(v.Value) && !isString(v.Value) {
		return Network{}, v.expected("true, false or a list of hosts")
	}
	hosts, ok := listOf(value.host)(v)
	if len(hosts) == 0 {
		return Network{}, ok
	}
	return Network{Hosts: unique(hosts)}, ok
}

func (v value) host() (string, bool) {
	s, ok := v.text()
	if !ok {
		return "", false
	}
	if u, err := url.Parse(s); err == nil && u.Host != "" {
		return "", v.invalid("Invalid host", "This is a URL. Name the host alone: %q.", strings.ToLower(u.Host))
	}
	host, err := cleanHost(strings.ToLower(s))
	if err != nil {
		return "", v.invalid("Invalid host", "%q cannot be used: %v.", s, err)
	}
	return host, true
}

// cleanHost returns the one spelling of a host and its optional port. An IPv6
// address has brackets only when it has a port.
func cleanHost(s string) (string, error) {
	name, port, err := net.SplitHostPort(s)
	if err != nil {
		if strings.HasPrefix(s, "[") && strings.HasSuffix(s, "]") {
			s = s[1 : len(s)-1]
		}
		return cleanHostName(s)
	}
	if name, err = cleanHostName(name); err != nil {
		return "", err
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return "", errors.New("a port is a number from 1 to 65535")
	}
	return net.JoinHostPort(name, strconv.FormatUint(number, 10)), nil
}

func cleanHostName(name string) (string, error) {
	if addr, err := netip.ParseAddr(name); err == nil && addr.Zone() == "" {
		return addr.Unmap().String(), nil
	}
	name = strings.TrimSuffix(name, ".")
	suffix := strings.TrimPrefix(name, "*.")
	labels := strings.Split(suffix, ".")
	switch {
	case name == "*":
		return "", errors.New("to allow every host, write network = true")
	case strings.Contains(suffix, "*"):
		return "", errors.New(`a wildcard comes first, as in "*.example.com"`)
	case strings.Contains(name, "/"):
		return "", errors.New("a host has no path, and ranges of addresses are not supported")
	case strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }):
		return "", errors.New(`write an international name in its "xn--" form`)
	case len(name) > 253 || slices.ContainsFunc(labels, isBadLabel) || isDigits(labels[len(labels)-1]):
		return "", errors.New(`write a name or an address, such as "example.com", "*.example.com" or "localhost:5432"`)
	}
	return name, nil
}

func isBadLabel(label string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789-_"
	return label == "" || len(label) > 63 || label[0] == '-' || strings.Trim(label, allowed) != ""
}

func isDigits(text string) bool {
	return strings.Trim(text, "0123456789") == ""
}

// IsUsed reports whether a command has any network.
func (n Network) IsUsed() bool { return n.Open || len(n.Hosts) > 0 }
