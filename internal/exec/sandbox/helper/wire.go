//go:build linux || darwin

package helper

import (
	"encoding/binary"
	"io"
)

// A wire writes or reads a message, field by field. Both ends are the same
// program. Package gob would do, at a third of the cost of starting a helper.
type wire struct {
	data    []byte
	reading bool
	err     error
}

// A message lists its fields once, for both directions.
type message interface{ fields(w *wire) }

func (o *Order) fields(w *wire) {
	optional(w, &o.Plan)
	integer(w, &o.Stop)
}

func (p *Plan) fields(w *wire) {
	w.texts(&p.Program, &p.Dir)
	list(w, &p.Argv, text)
	list(w, &p.Env, text)
	integer(w, &p.Memory)
	integer(w, &p.Processes)
	integer(w, &p.CPUs)
	optional(w, &p.Root)
	optional(w, &p.Restrictions)
	list(w, &p.Traced, func(w *wire, call *TracedCall) {
		integer(w, &call.Number)
		integer(w, &call.FlagsArg)
	})
	list(w, &p.Workers, text)
}

func (r *Root) fields(w *wire) {
	list(w, &r.Mounts, func(w *wire, m *Mount) {
		integer(w, &m.Kind)
		w.texts(&m.Path, &m.Source)
		text(w, &m.Data)
	})
	w.flags(&r.Loopback)
	list(w, &r.Ports, integer)
}

func (r *Restrictions) fields(w *wire) {
	integer(w, &r.Capabilities)
	integer(w, &r.Handled)
	integer(w, &r.Scoped)
	list(w, &r.Rules, func(w *wire, rule *Rule) {
		text(w, &rule.Path)
		integer(w, &rule.Access)
	})
	w.flags(&r.NoIP, &r.NoUnix)
}

func (r *Report) fields(w *wire) {
	optional(w, &r.Failure)
	w.flags(&r.Tracing)
	integer(w, &r.PID)
	optional(w, &r.Ending)
}

func (f *StartError) fields(w *wire) {
	integer(w, &f.Step)
	text(w, &f.Text)
	integer(w, &f.Errno)
}

func (e *Ending) fields(w *wire) {
	integer(w, &e.Status)
	integer(w, &e.Breach)
	integer(w, &e.PeakMemory)
	integer(w, &e.CPU)
	w.flags(&e.Stopped, &e.Survivors, &e.Suspended, &e.TriedNetwork)
}

// take returns the next n bytes, or zeros once the message has run out.
func (w *wire) take(n int) []byte {
	if n > len(w.data) {
		w.data, w.err = nil, io.ErrUnexpectedEOF
		return make([]byte, n)
	}
	taken := w.data[:n]
	w.data = w.data[n:]
	return taken
}

func integer[T ~int | ~int64 | ~uint32 | ~uint64 | ~uintptr](w *wire, n *T) {
	if w.reading {
		*n = T(binary.LittleEndian.Uint64(w.take(8)))
	} else {
		w.data = binary.LittleEndian.AppendUint64(w.data, uint64(*n))
	}
}

// count carries a length, and returns it.
func (w *wire) count(n int) int {
	integer(w, &n)
	return n
}

func text[T string | []byte](w *wire, s *T) {
	if n := w.count(len(*s)); w.reading {
		*s = T(w.take(n))
	} else {
		w.data = append(w.data, *s...)
	}
}

func (w *wire) texts(all ...*string) {
	for _, s := range all {
		text(w, s)
	}
}

func (w *wire) flags(all ...*bool) {
	for _, flag := range all {
		n := 0
		if *flag {
			n = 1
		}
		if n = w.count(n); w.reading {
			*flag = n == 1
		}
	}
}

func list[T any](w *wire, items *[]T, each func(*wire, *T)) {
	if n := w.count(len(*items)); w.reading {
		*items = make([]T, n)
	}
	for i := range *items {
		each(w, &(*items)[i])
	}
}

func optional[T any, P interface {
	*T
	message
}](w *wire, p *P) {
	present := *p != nil
	if w.flags(&present); !present {
		return
	}
	if w.reading {
		*p = new(T)
	}
	(*p).fields(w)
}
