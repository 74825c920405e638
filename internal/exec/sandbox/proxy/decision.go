package proxy

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"sync"
)

// A Decision is the proxy's answer to a request for one host and port.
type Decision struct {
	Host    string
	Port    int
	Allowed bool
	// Reason reads well after the host: "not listed", "resolves to the private address 10.0.0.7".
	Reason string
	// Address is set when a listed name was refused for it.
	Address netip.Addr
}

// Entry returns what to add to a `network` list to allow the request. For a name
// that was refused for its private address, it is that address.
func (d Decision) Entry() string {
	t := target{d.Host, d.Port}
	if d.Address.IsValid() {
		t.host = d.Address.String()
	}
	if t.isLocal() {
		return t.String()
	}
	return t.authority(80, 443)
}

type refusalError struct{ Decision }

func (e refusalError) Error() string {
	to := target{e.Host, e.Port}
	return fmt.Sprintf("refused %s: %s: add %q to the command's network list", to, e.Reason, e.Entry())
}

// maxDecisions bounds the refusals and the rest apart, so that neither crowds out the other.
const maxDecisions = 100

type decisionLog struct {
	mu               sync.Mutex
	allowed, refused []Decision
}

// add keeps the decisions that sort first, so that which are kept does not depend on timing.
func (l *decisionLog) add(d Decision) {
	l.mu.Lock()
	defer l.mu.Unlock()
	list := &l.refused
	if d.Allowed {
		list = &l.allowed
	}
	if i, seen := slices.BinarySearchFunc(*list, d, compareDecisions); !seen {
		*list = slices.Insert(*list, i, d)
		*list = (*list)[:min(len(*list), maxDecisions)]
	}
}

func (l *decisionLog) sorted() []Decision {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.SortedFunc(slices.Values(slices.Concat(l.allowed, l.refused)), compareDecisions)
}

func compareDecisions(a, b Decision) int {
	return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Port, b.Port), cmp.Compare(a.Reason, b.Reason))
}
