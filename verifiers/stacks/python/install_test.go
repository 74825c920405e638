package python_test

import (
	"strings"
	"testing"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/stacktest"
)

func TestEachInstallIsFollowedOrNamed(t *testing.T) {
	files := stacktest.Files{
		"pyproject.toml": `[build-system]
requires = ["setuptools"]
[project]
name = "shop"
[project.optional-dependencies]
lint = ["flake8-pie"]
[dependency-groups]
qa = ["pytest-cov"]
`,
		"test_a.py": "", "deps.txt": "pytest\n",
		"noxfile.py": "import nox\n@nox.session\ndef t(session):\n" +
			"    session.install(*deps())\n    session.run('pytest')\n",
	}
	for job, want := range map[string]struct {
		installs string
		isNamed  bool
	}{
		"pip-sync deps.txt\npytest":                          {installs: "-r deps.txt"},
		"pip install --group pyproject.toml:qa\npytest":      {installs: "pytest-cov"},
		"pip install $(ls dist/*.whl) pytest\npytest":        {installs: "-e ."},
		"pip install flake8\npip install .[lint]\nflake8":    {installs: "install flake8"},
		"pip install $(cat deps.txt) rich\npytest":           {installs: "install rich", isNamed: true},
		"xargs pip install < deps.txt\npytest":               {isNamed: true},
		"conda env update --file environment.yml\npytest -x": {isNamed: true},
		"nox": {isNamed: true},
	} {
		project := files.WithCI(job)
		_, got, _ := strings.Cut(project.Command(t, "python-fetch"), "install .venv")
		if !strings.Contains(got, want.installs) || strings.Contains(got, "$(") {
			t.Errorf("%q: the install is %s, want %s in it", job, got, want.installs)
		}
		isNamed := false
		for _, entry := range stacktest.Load(t, project.Project()).NotChecked {
			isNamed = isNamed || entry.Reason == declared.UnknownPackages
		}
		if isNamed != want.isNamed {
			t.Errorf("%q: named is %t, want %t", job, isNamed, want.isNamed)
		}
	}
}

func TestPDMGetsAllDevelopmentGroupsUnlessCIChooses(t *testing.T) {
	files := stacktest.Files{"pyproject.toml": `[project]
name = "shop"
optional-dependencies = { tax = ["rich"] }
[dependency-groups]
lint = ["invoke"]
test = ["invoke", "pytest"]
`}
	for install, want := range map[string]string{
		"pdm install": "", "pdm install -G tax": " --group tax", "pdm install -G lint": " --group lint",
	} {
		got := files.WithCI(install+"\npdm run invoke tests").Command(t, "python-fetch")
		if _, got, _ = strings.Cut(got, "pdm install --frozen-lockfile"); strings.TrimRight(got, " ") != want {
			t.Errorf("%s: the options are %q, want %q", install, got, want)
		}
	}
}

func TestToxHidesCIFromTestsUnlessItPassesItOn(t *testing.T) {
	for setting, want := range map[string]bool{
		"": true, "passenv = HOME CI_JOB": true, "pass_env = HOME, CI": false, "passenv = *": false,
		"setenv = CI = 1": false,
	} {
		files := stacktest.Files{
			"pyproject.toml": "[project]\nname = 'shop'\n", "test_a.py": "",
			"tox.ini": "[testenv]\ncommands = pytest\n" + setting,
		}
		if got := files.WithCI("tox").Command(t, "python-test"); strings.Contains(got, "unset CI") != want {
			t.Errorf("with %q, the command is %s", setting, got)
		}
	}
}
