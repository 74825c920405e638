// Package python is the stack for Python projects.
//
// All checks share one environment, which takes in what CI, tox, nox or Hatch installs for them. Without CI
// it takes the extras, groups and requirements files named test, tests or testing, or else dev, and the
// smallest one that has each linter. The members of a uv workspace have their own linters run.
package python

import (
	"embed"

	"example.com/verify/verifiers/kit"
)

//go:embed *.hcl borrow.py wheel.py package.sh
var files embed.FS

//go:embed install.sh
var installScript string

//go:embed package.sh
var packageScript string

//go:embed installed.sh
var installedScript string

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
