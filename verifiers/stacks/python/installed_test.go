package python_test

import (
	"strings"
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestInstalledPackages(t *testing.T) {
	const (
		manifest = "[build-system]\nrequires = ['setuptools']\n[project]\nname = 'shop'\n"
		tox      = "[testenv]\ndeps = pytest\ncommands = pytest\n"
	)
	type stages = map[string]string
	flat := stacktest.Files{"pyproject.toml": manifest, "shop/__init__.py": "", "tests/test_a.py": ""}
	src := stacktest.Files{"pyproject.toml": manifest, "src/shop/__init__.py": "", "tests/test_a.py": ""}
	pipenv := stacktest.Files{"Pipfile": "[dev-packages]\npytest = '*'", "Pipfile.lock": "{}", "test_a.py": ""}
	once := stages{"python-test": ""}
	twice := func(end string) stages {
		return stages{"python-test": "", "python-packager": "build wheel setuptools", "python-installed": end}
	}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"pip builds a wheel": {
			Files:  flat.WithCI("pip install . pytest\npytest -x"),
			Stages: twice("--wheel . pyproject.toml . pytest -x"),
		},
		"tox builds it from the source distribution": {
			Files: src.With("tox.ini", tox).WithCI("tox"), Stages: twice("-check src pyproject.toml . pytest"),
		},
		"coverage is measured once": {
			Files:  src.WithCI("pip install . pytest coverage\ncoverage run -m pytest"),
			Stages: twice(". python -m pytest"),
		},
		"a search path without the sources": {
			Files: src.WithCI("pip install . pytest\nPYTHONPATH=tests pytest"), Stages: twice("pytest"),
		},
		"one with them":          {Files: src.WithCI("pip install . pytest\nPYTHONPATH=src pytest"), Stages: once},
		"an editable install":    {Files: src.WithCI("pip install -e . pytest\npytest"), Stages: once},
		"one that comes later":   {Files: src.WithCI("pip install . pytest\npip install -e .\npytest"), Stages: once},
		"one of tox":             {Files: src.With("tox.ini", tox+"usedevelop = true").WithCI("tox"), Stages: once},
		"the sources come first": {Files: flat.WithCI("pip install . pytest\npython -m pytest"), Stages: once},
		"pytest adds their folder": {
			Files: flat.With("conftest.py", "").WithCI("pip install . pytest\npytest"), Stages: once,
		},
		"a build that may download": {
			Files:  src.With("setup.py", "setup_requires=[]").WithCI("pip install . pytest\npytest"),
			Stages: once, NotChecked: "the tests import your sources here, and not the installed package",
		},
		"Pipenv's lock, which CI takes as it is": {
			Files:  pipenv.WithCI("pipenv sync --dev\npipenv run pytest"),
			Stages: stages{"python-test": "", "python-fetch": "create pipenv pipenv sync --dev"},
		},
		"a wheel's requirements, which that lock does not show": {
			Files:      pipenv.WithCI("pipenv sync --dev\npipenv run pytest", "pip install dist/*.whl"),
			Stages:     stages{"python-test": ""},
			NotChecked: "here nothing installs the package by its own requirements",
		},
		"and which it checks": {
			Files:  pipenv.WithCI("pipenv install --dev --deploy\npipenv run pytest"),
			Stages: stages{"python-test": "", "python-fetch": "pipenv verify pipenv sync --dev"},
		},
		"tests without a package": {
			Files:  src.WithCI("pip install -e . pytest six\npytest\npip uninstall -y six\npytest"),
			Stages: once, NotChecked: "CI runs it without six, and here all tests share one environment",
		},
		"tests before an extra": {
			Files:  src.WithCI("pip install -e . pytest\npytest\npip install -e .[yaml] pytest-cov\npytest"),
			Stages: once, NotChecked: "CI runs it without .[yaml], and here all tests share one environment",
		},
		"its own program, as pipx installs it": {
			Files: src.With("setup.cfg", "[options.entry_points]\nconsole_scripts =\n  shop = shop:main\n").
				WithCI("pip install -e . pytest\npytest", "pipx install .\nshop sell"),
			Stages:     stages{"python-test": "", "python-check": "shop sell"},
			NotChecked: "it installs the project as its users would",
		},
		"the version of its own program, and of another": {
			Files: src.With("setup.cfg", "[options.entry_points]\nconsole_scripts =\n  shop = shop:main\n").
				WithCI("pip install -e . pytest\npytest --version\npytest\nshop --version"),
			Stages: stages{"python-test": "", "python-check": "shop --version"},
		},
	})
}

func TestToxInstallsOnlyTheRequirementsThatItLists(t *testing.T) {
	files := stacktest.Files{
		"pyproject.toml": "[build-system]\nrequires = ['setuptools']\n[project]\nname = 'shop'\n",
		"test_a.py":      "", "requirements.txt": "numpy==2.5.0\n",
	}
	for deps, want := range map[string]bool{"pytest": false, "-r requirements.txt": true,
		"--requirement requirements.txt": true, "--requirement=requirements.txt": true} {
		tox := files.With("tox.ini", "[testenv]\ndeps = "+deps+"\ncommands = pytest\n").WithCI("tox")
		_, got, _ := strings.Cut(tox.Command(t, "python-fetch"), "install .venv")
		if strings.Contains(got, " requirements.txt") != want {
			t.Errorf("with %s, the install is %s", deps, got)
		}
	}
}

func TestTestsHaveNoImportPathWhereAnInstallFindsTheCode(t *testing.T) {
	files := stacktest.Files{
		"pyproject.toml":       "[build-system]\nrequires = ['setuptools']\n[project]\nname = 'shop'\n",
		"src/shop/__init__.py": "", "tests/test_a.py": "",
	}
	for job, want := range map[string]string{
		"pip install . pytest\npytest": "", "uv run pytest": "", "pip install pytest\npytest": "src", "bats t": "src",
	} {
		if got := files.WithCI(job).Stages(t)["python-test"].Env["PYTHONPATH"]; got != want {
			t.Errorf("after %q, PYTHONPATH is %q, want %q", job, got, want)
		}
	}
}
