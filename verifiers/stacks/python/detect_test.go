package python_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"example.com/verify/verifiers/stacktest"
)

const (
	pep621   = "[build-system]\n[project]\ndependencies = ['six']\n"
	unitTest = "import unittest\nclass A(unittest.TestCase): pass\n"
)

func TestStages(t *testing.T) {
	stacktest.WantStages(t, map[string]stacktest.Case{
		"Python with no tests": {Files: stacktest.Files{"pyproject.toml": pep621, "a.py": ""}, Want: ""},
		"Python on PATH": {
			Files: stacktest.Files{"pyproject.toml": "[tool.ruff]\n", "test_a.py": ""},
			Want:  "python-lint python-test",
		},
		"a linter of no known version": {
			Files: stacktest.Files{"pyproject.toml": pep621 + "[tool.mypy]\n", "test_a.py": ""},
			Want:  "python-fetch python-test",
		},
		"a linter that is declared": {
			Files: stacktest.Files{
				"pyproject.toml":          pep621 + "[tool.mypy]\n",
				"requirements/typing.txt": "mypy==1.9",
				"tests/requirements.txt":  "",
				"tests/test_a.py":         "",
			},
			Want: "python-fetch python-test python-types",
		},
		"Python projects below": {
			Files: stacktest.Files{"requirements.txt": "", "api/pyproject.toml": "", "api/test_a.py": ""},
			Want:  "python-test:api",
		},
	})
}

func TestCommands(t *testing.T) {
	for _, tc := range []struct {
		files stacktest.Files
		// The command of stage ends with want.
		stage, want string
	}{
		{
			stacktest.Files{"setup.py": "", "tests/test_a.py": unitTest},
			"python-test", "python3 -m unittest discover --verbose --start-directory=tests",
		},
		{
			stacktest.Files{
				"setup.py": "", "src/a/__init__.py": "", "src/a/test/__init__.py": "", "src/a/test/test_a.py": unitTest,
			},
			"python-test",
			"python3 -m unittest discover --verbose --top-level-directory=src --start-directory=src/a/test",
		},
		{
			stacktest.Files{"setup.py": "", "test_a.py": unitTest + "def test_b(): pass"},
			"python-test", "pytest --continue-on-collection-errors --junitxml=__pycache__/.verify-tests.xml",
		},
		{
			stacktest.Files{"test_a.py": "", "pyproject.toml": pep621 + "[dependency-groups]\n" +
				"test = ['a>1', {include-group = 'b'}]\nb = ['b', {include-group = 'test'}]\ndocs = ['c']"},
			"python-fetch", "install 'a>1' b -e . install pytest",
		},
		{
			stacktest.Files{"test_a.py": "", "uv.lock": "\nname = \"pytest\"\n", "pyproject.toml": pep621 +
				"[project.optional-dependencies]\ntest = ['pytest']"},
			"python-fetch", "uv sync --inexact --all-packages --extra test",
		},
		{
			stacktest.Files{"test_a.py": "", "pyproject.toml": "[tool.poetry.dependencies]\npython = '3'\nsix = '*'"},
			"python-fetch", "install six install pytest",
		},
	} {
		if got := tc.files.Command(t, tc.stage); !strings.HasSuffix(got, tc.want) {
			t.Errorf("%s runs %q, want it to end with %q", tc.stage, got, tc.want)
		}
	}
}

func TestAPersonsVirtualEnvironmentIsBroughtUpToDate(t *testing.T) {
	p := stacktest.Files{"pyproject.toml": pep621, "uv.lock": "", "test_a.py": ""}.Project()
	p.Disk = fstest.MapFS{".venv/pyvenv.cfg": {}, ".venv/bin/pytest": {}}
	stages := stacktest.Stages(t, p)
	got := strings.Join(stages["python-fetch"].Argv, " ")
	if !strings.HasSuffix(got, " .venv create uv uv sync --inexact --all-packages  install pytest") {
		t.Errorf("the fetch runs %q", got)
	}
	if got := stages["python-test"].Argv[2]; !strings.Contains(got, ".venv/bin") {
		t.Errorf("the tests run in %q", got)
	}
}

func TestPlans(t *testing.T) {
	const report = " --continue-on-collection-errors --junitxml=__pycache__/.verify-tests.xml"
	linted := stacktest.Files{
		"pyproject.toml":       "[tool.black]\n[tool.pyright]\n",
		".flake8":              "[flake8]\nextend-exclude = old,\n  gen\n",
		"test_a.py":            "",
		"requirements-dev.txt": "pytest\nblack\nflake8\npyright\nmypy",
	}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"configured linters": {Files: linted, Stages: map[string]string{
			"python-lint": "flake8 --extend-exclude=old,gen,.venv", "python-format": "black --check .",
			"python-types": "pyright", "python-test": "python -m pytest" + report,
		}},
		"flake8's settings in TOML": {
			Files: stacktest.Files{
				"pyproject.toml": "[tool.flake8]\nextend-exclude = [\n  'old',\n]\n", "requirements.txt": "flake8",
			}.WithCI("pip install -r requirements.txt\nflake8"),
			Stages: map[string]string{"python-lint": "flake8 --extend-exclude=old,.venv"},
		},
		"a manager that is started as a module": {
			Files: stacktest.Files{"pyproject.toml": "[tool.poetry]\n", "poetry.lock": "", "test_a.py": ""}.
				WithCI("python -m poetry install\npython3 -m poetry run pytest"),
			Stages: map[string]string{"python-test": " pytest pytest"},
		},
		"a check without the development packages": {
			Files: stacktest.Files{
				"pyproject.toml": "[project]\nname = 'shop'\n", "uv.lock": "", "shop.py": "", "test_a.py": "",
			}.WithCI("uv run --no-dev python -c 'import shop'\nuv sync --dev\nuv run pytest"),
			Stages:     map[string]string{"python-check": "import shop", "python-test": "pytest"},
			NotChecked: "CI runs it with --no-dev, and here it has the packages that this leaves out",
		},
		"Pyright, for CI's Python": {
			Files: stacktest.Files{"a.py": "", "requirements.txt": "pyright"}.
				WithCI("pyenv install 3.14\npip install -r requirements.txt\npyright"),
			Stages: map[string]string{"python-types": "pyright --pythonversion=3.14"},
		},
		"CI's flags, and its gates": {
			Files: linted.WithCI(
				"pip install -U pip six -r requirements-dev.txt\nmypy a.py\n" +
					"black --check src\ncoverage run -m pytest -x",
			),
			Stages: map[string]string{
				"python-fetch": "install six -r requirements-dev.txt install coverage", "python-types": "mypy a.py",
				"python-format": "black --check src", "python-test": "coverage run -m pytest -x" + report,
				"python-lint?": ".venv", "python-types-pyright?": "pyright",
			},
		},
		"a locked uv project": {
			Files: stacktest.Files{
				"pyproject.toml": pep621,
				"uv.lock":        "name = \"pytest\"",
			}.WithCI(
				"uv run --locked --extra cli pytest",
			),
			Stages: map[string]string{
				"python-fetch": "--all-packages --locked --extra cli",
				"python-test":  "pytest pytest",
			},
		},
		"a lock file that tox insists on": {
			Files: stacktest.Files{
				"pyproject.toml": pep621, "uv.lock": "name = \"pytest\"",
				"tox.ini": "[testenv]\nrunner = uv-venv-lock-runner\npackage = editable\ncommands = pytest",
			}.WithCI("tox"),
			Stages: map[string]string{"python-fetch": "--all-packages --locked", "python-test": "pytest"},
		},
		"what tox would install": {
			Files: stacktest.Files{
				"tox.ini":   "[testenv]\ndeps =\n  pytest\n  six\ncommands = pytest",
				"test_a.py": "",
			},
			Stages: map[string]string{"python-fetch": "install pytest six", "python-test": report},
		},
		"an application that CI does not install": {
			Files: stacktest.Files{
				"pyproject.toml":      pep621 + "[project.optional-dependencies]\ndev = ['pytest']",
				"requirements-ci.txt": "pytest\nsix",
			}.WithCI("pip install -r requirements-ci.txt\npytest"),
			Stages: map[string]string{
				"python-fetch": "create  install -r requirements-ci.txt", "python-test": " pytest",
			},
		},
		"a program that is not named like its package": {
			Files: stacktest.Files{
				"setup.py": `extras_require={"test": ["cogapp"]}`,
			}.WithCI(
				"pip install .[test]\ncog --check a.md",
			),
			Stages: map[string]string{"python-check": "cog --check a.md"},
		},
		"Pipenv": {
			Files:  stacktest.Files{"Pipfile": "[dev-packages]\npytest = '*'", "Pipfile.lock": "", "test_a.py": ""},
			Stages: map[string]string{"python-fetch": "pipenv verify pipenv sync --dev", "python-test": report},
		},
		"Django below the root": {
			Files:  stacktest.Files{"requirements.txt": "django", "site/manage.py": "", "site/shop/tests.py": unitTest},
			Stages: map[string]string{"python-test:site": "python manage.py test --verbosity=2"},
		},
		"a member's linter": {
			Files: stacktest.Files{
				"pyproject.toml":     "[tool.uv.workspace]\n",
				"uv.lock":            "name = \"ruff\"",
				"p/a/pyproject.toml": "[tool.ruff.lint]\n",
			},
			Stages: map[string]string{"python-lint:p:a": "ruff check --no-fix"},
		},
	})
}

func TestCIRunsTheProjectsOwnProgram(t *testing.T) {
	files := stacktest.Files{"pyproject.toml": "[build-system]\n[project.scripts]\nshop = 'shop:main'\n"}
	command := files.WithCI("pip install .\nshop --check a.md").Command(t, "python-check")
	if !strings.HasSuffix(command, "shop --check a.md") {
		t.Errorf("python-check runs %q", command)
	}
}
