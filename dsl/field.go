package dsl

// A field is an attribute of a block, bound to the place in the struct S that holds its value.
type field[S any] struct {
	Attribute
	// decode and encode are nil for an attribute that the block's own code reads.
	decode func(body, *S)
	// encode returns the value as HCL, or "" if there is none.
	encode func(*S) string
}

// fields is the table of a block's attributes, in the order in which they are written and documented.
// A row is all that it takes to read an attribute, write it, complete it in an editor and list it in the manual.
type fields[S any] []field[S]

// bind returns the row of an attribute whose value is stored where at points.
func bind[S, T any](name string, t valueType[T], at func(*S) *T, meaning string) field[S] {
	f := unbound[S](name, t.Type, meaning)
	f.decode = func(b body, s *S) { t.decode(b, name, at(s)) }
	if t.write != nil {
		f.encode = func(s *S) string { return t.write(*at(s)) }
	}
	return f
}

// unbound returns the row of an attribute that the block's own code reads.
func unbound[S any](name string, t Type, meaning string) field[S] {
	return field[S]{Attribute: Attribute{Name: name, Type: t, Meaning: meaning}}
}

// ifAbsent says in words what holds without the attribute, where no value can say it.
func (f field[S]) ifAbsent(words string) field[S] {
	f.Default = words
	return f
}

func (f field[S]) required() field[S] {
	f.Required = true
	return f
}

// decode lays the attributes that a body has over s.
func (table fields[S]) decode(b body, s *S) {
	for i := range table {
		if decode := table[i].decode; decode != nil {
			decode(b, s)
		}
	}
}

// checkRequired reports each required attribute that a body lacks.
func (table fields[S]) checkRequired(b body) {
	for _, f := range table {
		if f.Required && !b.has(f.Name) {
			b.missing(f.Name, f.Type.Example)
		}
	}
}

// describe returns the attributes, each with the value that it has in defaults.
func (table fields[S]) describe(defaults S) []Attribute {
	attributes := make([]Attribute, len(table))
	for i, f := range table {
		attributes[i] = f.Attribute
		if f.Default == "" && !f.Required && f.encode != nil {
			attributes[i].Default = inCode(f.encode(&defaults))
		}
	}
	return attributes
}

// write writes the attributes in which s differs from defaults.
func (table fields[S]) write(w *writer, s, defaults S) {
	for _, f := range table {
		if f.encode != nil && f.encode(&s) != f.encode(&defaults) {
			w.attribute(f.Name, f.encode(&s))
		}
	}
}

// value returns an attribute of s as HCL, or "".
func (table fields[S]) value(s S, name string) string {
	for _, f := range table {
		if f.Name == name && f.encode != nil {
			return f.encode(&s)
		}
	}
	return ""
}

// inCode marks HCL as code, in Markdown.
func inCode(hcl string) string {
	if hcl == "" {
		return ""
	}
	return "`" + hcl + "`"
}
