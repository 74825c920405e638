package declared

import "cmp"

// miseTools returns commands that install the linters of a mise.toml, each through its own ecosystem.
func (r *Reader) miseTools(s scope) (installs []*Check) {
	tools := r.toml(r.nearest(s.dir, miseFiles()...)).get("tools")
	for _, name := range tools.keys() {
		version := cmp.Or(tools.get(name).text(), tools.get(name, "version").text(), "latest")
		if c := r.command(s, installOf(name, version)); c != nil {
			installs = append(installs, c)
		}
	}
	return installs
}

func miseFiles() []string { return []string{"mise.toml", ".mise.toml", ".config/mise.toml"} }
