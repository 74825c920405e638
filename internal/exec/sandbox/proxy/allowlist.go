package proxy

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

const localhost = "localhost"

// A target is a host and a port. The host is an address in its usual form, or a
// name in lower-case ASCII with no dot at its end.
type target struct {
	host string
	port int
}

func parseTarget(host, port string) (target, error) {
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return target{}, fmt.Errorf("%.20q is not a port", port)
	}
	if address, err := netip.ParseAddr(host); err == nil && address.Zone() == "" {
		return target{address.Unmap().String(), int(number)}, nil
	}
	profile := idna.New(idna.MapForLookup(), idna.StrictDomainName(false),
		idna.CheckHyphens(false), idna.VerifyDNSLength(true))
	name, err := profile.ToASCII(strings.TrimSuffix(host, "."))
	if err != nil || !isName(name) {
		return target{}, fmt.Errorf("%.80q is not a host name or an address", host)
	}
	return target{name, int(number)}, nil
}

// isName turns away 127.1, 0x7f000001 and the like, which some resolvers read as addresses.
func isName(name string) bool {
	last := name[strings.LastIndexByte(name, '.')+1:]
	return strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == "" &&
		strings.Trim(last, "0123456789") != "" && !strings.HasPrefix(last, "0x")
}

func (t target) String() string { return net.JoinHostPort(t.host, strconv.Itoa(t.port)) }

// authority leaves the port out if it is one of those implied.
func (t target) authority(implied ...int) string {
	if slices.Contains(implied, t.port) {
		return strings.TrimSuffix(t.String(), ":"+strconv.Itoa(t.port))
	}
	return t.String()
}

// isLocal reports whether the host is one of the three spellings of this machine, which stand for each other.
func (t target) isLocal() bool {
	return t.host == localhost || t.host == "127.0.0.1" || t.host == "::1"
}

type allowlist []entry

// An entry allows its target or, with below, the names under it.
type entry struct {
	target
	below bool
}

func parseAllowlist(hosts []string) allowlist {
	var list allowlist
	for _, text := range hosts {
		text, below := strings.CutPrefix(text, "*.")
		host, ports := strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"), []string{"80", "443"}
		if name, port, err := net.SplitHostPort(text); err == nil {
			host, ports = name, []string{port}
		}
		for _, port := range ports {
			if t, err := parseTarget(host, port); err == nil {
				list = append(list, entry{t, below})
			}
		}
	}
	return list
}

func (l allowlist) allows(t target) bool {
	return slices.ContainsFunc(l, func(e entry) bool {
		if e.below {
			return e.port == t.port && strings.HasSuffix(t.host, "."+e.host)
		}
		return e.port == t.port && (e.host == t.host || e.isLocal() && t.isLocal())
	})
}

func (l allowlist) localPorts() []int {
	var ports []int
	for _, e := range l {
		if e.isLocal() && !e.below {
			ports = append(ports, e.port)
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}
