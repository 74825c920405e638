package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"time"
)

const (
	dialTimeout = 15 * time.Second
	// Behind an upstream proxy there may be no DNS to answer.
	optionalLookupTimeout = 2 * time.Second
)

// A route is how an allowed target is reached: through the upstream proxy, or
// else at the addresses that were judged, so that DNS gets no second say.
type route struct {
	upstream  *url.URL
	addresses []netip.AddrPort
}

// open returns a stream to a target, if that is allowed.
func (p *Proxy) open(ctx context.Context, to target) (net.Conn, error) {
	via, err := p.route(ctx, "https", to)
	switch {
	case err != nil:
		return nil, err
	case via.upstream != nil:
		return p.dialThrough(ctx, via.upstream, to)
	}
	return p.dialFirst(ctx, via.addresses)
}

// route decides on a target, and logs that. A name that is not listed is never
// looked up, since the question alone would carry data out.
func (p *Proxy) route(ctx context.Context, scheme string, to target) (route, error) {
	decision := Decision{Host: to.host, Port: to.port, Reason: "not listed"}
	if !p.list.allows(to) {
		return route{}, p.refuse(decision)
	}
	upstream, err := p.upstream(&url.URL{Scheme: scheme, Host: to.String()})
	if err != nil {
		return route{}, errors.New("the caller's HTTP_PROXY or HTTPS_PROXY is not usable")
	}
	found, err := p.resolve(ctx, to, upstream != nil)
	via := route{upstream: upstream}
	for _, address := range found {
		if isPublic(address) || p.list.allows(target{address.String(), to.port}) {
			via.addresses = append(via.addresses, netip.AddrPortFrom(address, uint16(to.port)))
		}
	}
	if len(found) > 0 && len(via.addresses) == 0 {
		decision.Address = found[0]
		decision.Reason = fmt.Sprintf("resolves to the private address %s", found[0])
		return route{}, p.refuse(decision)
	}
	decision.Allowed, decision.Reason = true, "listed"
	p.decisions.add(decision)
	if upstream != nil {
		return via, nil // It may know names that we do not.
	}
	return via, err
}

func (p *Proxy) refuse(d Decision) error {
	p.decisions.add(d)
	return refusalError{d}
}

// resolve returns a target's addresses: IPv4 first, since a broken IPv6 route is slow to fail.
func (p *Proxy) resolve(ctx context.Context, to target, optional bool) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(to.host); err == nil {
		return []netip.Addr{address}, nil
	}
	if to.host == localhost {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	if optional {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, optionalLookupTimeout)
		defer cancel()
	}
	answer, err := p.config.Resolve(ctx, to.host)
	var found []netip.Addr
	for _, address := range answer {
		found = append(found, address.Unmap().WithZone(""))
	}
	slices.SortStableFunc(found, func(a, b netip.Addr) int { return cmp.Compare(a.BitLen(), b.BitLen()) })
	return found, err
}

// dialFirst connects to the first of the addresses that answers.
func (p *Proxy) dialFirst(ctx context.Context, addresses []netip.AddrPort) (net.Conn, error) {
	var first error
	for _, address := range addresses {
		conn, err := p.dial(ctx, address.String())
		if err == nil {
			return conn, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, cmp.Or(first, errors.New("the host has no address"))
}

// isPublic reports whether an address lies beyond the user's machine and networks.
func isPublic(address netip.Addr) bool {
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) }
	switch b := address.As16(); {
	case within("64:ff9b::/96"): // NAT64 and 6to4 carry an IPv4 address.
		return isPublic(netip.AddrFrom4([4]byte(b[12:])))
	case within("2002::/16"):
		return isPublic(netip.AddrFrom4([4]byte(b[2:6])))
	case address.Is6():
		return within("2000::/3") && !within("2001::/32")
	}
	reserved := []string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4"}
	return address.IsGlobalUnicast() && !address.IsPrivate() &&
		!slices.ContainsFunc(reserved, within)
}
