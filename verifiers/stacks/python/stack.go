// Package python is the stack for Python projects.
package python

import (
	"embed"

	"example.com/verify/verifiers/kit"
)

//go:embed *.hcl *.sh
var files embed.FS

// Stack returns the stack.
func Stack() kit.Stack {
	return kit.Stack{
		Name: "python",
		Markers: []string{
			"pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini",
			"pytest.toml", ".pytest.toml", ".pytest.ini", "noxfile.py", "Pipfile",
			"requirements.txt", "requirements-dev.txt", "manage.py",
		},
		Files:   files,
		Detect:  detect,
		Judges:  judgeRules,
		Tests:   testTool,
		Sandbox: sandboxNeeds,
	}
}
