package python_test

import (
	"strings"
	"testing"

	"example.com/verify/verifiers/stacktest"
)

const pytestReport = " --continue-on-collection-errors --junitxml=__pycache__/.verify-tests.xml"

// workflow returns a workflow of one job, whose keys after runs-on are given.
func workflow(job string) string {
	return "on: pull_request\njobs:\n  test:\n    runs-on: ubuntu-latest\n" + job
}

func TestApplications(t *testing.T) {
	const ci = ".github/workflows/ci.yml"
	django := stacktest.Files{"requirements.txt": "django", "manage.py": "", "shop/test_a.py": unitTest}
	withDatabase := django.With(ci, workflow(`    services: {postgres: {image: postgres}}
    env: {DATABASE: ci}
    steps:
      - run: python manage.py migrate && python manage.py test
`))
	locked := stacktest.Files{"pyproject.toml": pep621 + "[tool.setuptools]", "uv.lock": ""}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"a tool that uvx starts with the project": {
			Files:  stacktest.Files{"pyproject.toml": pep621, "shop.py": ""}.WithCI("uvx --with . mypy shop.py"),
			Stages: map[string]string{"python-fetch": "install mypy", "python-types": "mypy shop.py"},
		},
		"scripts that uv starts": {
			Files: stacktest.Files{
				"pyproject.toml": "[project]", "uv.lock": "", "check_a.py": "",
				"check_b.py": "# /// script\n# dependencies = ['rich']\n# ///\n",
			}.WithCI("uv run check_a.py\nuv run --script check_b.py"),
			Stages:     map[string]string{"python-check": "python check_a.py"},
			NotChecked: "uv would download the dependencies in its header",
		},
		"a program whose package has another name, and is in an extra": {
			Files: stacktest.Files{"pyproject.toml": pep621 + "optional-dependencies.doc = ['Sphinx']\n"}.
				WithCI("pip install -r generated.txt\nsphinx-build docs out"),
			Stages: map[string]string{"python-fetch": "-e '.[doc]'", "python-build": "sphinx-build docs out"},
		},
		"a linter that would read the environment": {
			Files:  stacktest.Files{"requirements.txt": "bandit", "a.py": ""}.WithCI("bandit -r ."),
			Stages: map[string]string{"python-lint": `exit "$status"` + "\n bandit  bandit -r ."},
		},
		"Django with no tests yet": {
			Files:  stacktest.Files{"requirements.txt": "django", "manage.py": "", "shop/tests.py": "# none"},
			Stages: map[string]string{"python-check": "python manage.py check"},
		},
		"Django under coverage, after its preparations": {
			Files: django.WithCI("python manage.py collectstatic --noinput\ncoverage run --source=. manage.py test"),
			Stages: map[string]string{
				"ci-prepare-manage": "collectstatic --noinput",
				"python-test":       "coverage run --source=. manage.py test --verbosity=2",
			},
		},
		"static files that no CI collects": {
			Files: django.With("shop/settings.py", "STATIC_ROOT = 'x'\nS = 'ManifestStaticFilesStorage'"),
			Stages: map[string]string{
				"python-test": `--verbosity=0 && exec "$@" django python manage.py test --verbosity=2`,
			},
		},
		"tests that need a database": {
			Files: withDatabase, Stages: map[string]string{},
			NotChecked: "it needs the service postgres; no stage runs them",
		},
		"tests that can do with SQLite": {
			Files:      withDatabase.With("shop/settings.py", "ENGINE = 'sqlite3'"),
			Stages:     map[string]string{"python-test": "manage.py test --verbosity=2"},
			NotChecked: "it needs the service postgres",
		},
		"a binding to C that CI does not build": {
			Files: stacktest.Files{"bind/setup.py": "setup(ext_modules=[m])", "bind/test_a.py": unitTest}.
				WithCI("bats t"),
			Stages: map[string]string{"ci-test-bats": "bats t"}, NotChecked: "no stage is known to run them",
		},
		"pytest's settings beside the tests make no project": {
			Files: withDatabase.With("pyproject.toml", pep621).With("tests/pytest.ini", "").
				With("tests/test_a.py", unitTest),
			Stages: map[string]string{}, NotChecked: "it needs the service postgres; no stage runs them",
		},
		"tox beside a lock file": {
			Files: locked.With("tox.ini", "[testenv]\ndeps = pytest\ncommands = pytest").WithCI("tox -e py"),
			Stages: map[string]string{
				"python-packager": "", "python-installed": "pytest",
				"python-test": "pytest", "python-fetch": "--no-default-groups install pytest",
			},
		},
		"tests that CI gives fewer packages than its linters": {
			Files: stacktest.Files{"pyproject.toml": pep621}.
				WithCI("pip install . pytest\npytest", "pip install . mypy\nmypy ."),
			Stages: map[string]string{
				"python-packager": "", "python-installed": "pytest",
				"python-test": "pytest", "python-types": "mypy .",
				"python-fetch": "install mypy install pytest", "python-fetch-tests": "install -e . install pytest",
			},
		},
		"a linter that xargs starts, and a project that is there for the tests to read": {
			Files: stacktest.Files{
				"requirements.txt": "missing-djhtml\npytest", "e2e_tests/golden/pyproject.toml": "[tool.pytest]",
			}.WithCI("pip install -r requirements.txt\npytest\ngit ls-files | xargs missing-djhtml --check"),
			Stages: map[string]string{"python-test": "pytest", "ci-check-xargs": "--check"},
		},
		"tests in a browser": {
			Files:      locked.WithCI("uv run playwright install\nuv run pytest unit\nuv run pytest e2e"),
			Stages:     map[string]string{"python-test": "pytest unit" + pytestReport},
			NotChecked: "it needs a browser",
		},
		"the lock file and the distributions": {
			Files: locked.WithCI("uv run pytest\nuv lock --check\nuv build\nuvx twine check --strict dist/*"),
			Stages: map[string]string{
				"python-test": " pytest",
				"python-lock": "uv lock --check", "python-packager": "build wheel setuptools twine",
				"python-package": "--skip-dependency-check twine check --strict dist/*",
			},
		},
		"a program of the project's, in Poetry's table": {
			Files: stacktest.Files{"pyproject.toml": "[tool.poetry.scripts]\nmissing-shop = 'a:b'\n[build-system]"}.
				WithCI("pip install .\nmissing-shop check"),
			Stages:     map[string]string{"python-check": "missing-shop check"},
			NotChecked: "CI runs it on the installed package; here it has your sources and more packages",
		},
		"the contents of the wheel": {
			Files: locked.WithCI("uv run pytest\nuv build -o out\n" +
				"check-wheel-contents --no-config out\npython check.py"),
			Stages: map[string]string{
				"python-test": " pytest", "python-packager": "check-wheel-contents",
				"python-package": "check-wheel-contents --no-config dist",
			},
			NotChecked: "it needs what `uv build -o out` builds, which no stage keeps",
		},
		"a build that may download": {
			Files: locked.With("pyproject.toml", pep621+"[tool.hatch.build.hooks.jupyter]").
				WithCI("uv run pytest\nuv build"),
			Stages: map[string]string{"python-test": " pytest"}, NotChecked: "it needs the network",
		},
		"a sequence of Poe's commands": {
			Files: locked.With("pyproject.toml", pep621+"[tool.poe.tasks]\nlint.default_item_type = 'cmd'\n"+
				"lint.sequence = ['ruff --version', 'ruff check']").WithCI("uv run poe lint"),
			Stages: map[string]string{"python-lint": "ruff check"},
		},
		"private requirements, and tests of the built archive": {
			Files: locked.With("private.txt", "git+https://${TOKEN}@example.invalid/a.git").
				WithCI("pip install -r private.txt six\nuv run pytest\nuv build\ncd dist/a*/ && pytest"),
			Stages: map[string]string{
				"python-fetch": "install six install pytest", "python-test": " pytest",
				"python-packager": "setuptools", "python-package": "--skip-dependency-check",
			},
			NotChecked: "it needs what `uv build` builds, which no stage keeps",
		},
		"mypy in a job that has no libraries": {
			Files:  locked.WithCI("uv run pytest", "pip install -U pip mypy types-six\nmypy ."),
			Stages: map[string]string{"python-test": " pytest", "ci-types-mypy": "mypy ."},
		},
		"a session of nox with a dependency group": {
			Files: stacktest.Files{
				"pyproject.toml": pep621 + "[dependency-groups]\nqa = ['pytest', 'rich']",
				"noxfile.py": "@nox.session\ndef test(session):\n" +
					"    session.install('.', *nox.project.dependency_groups(PROJECT, 'qa'))\n" +
					`    session.run("pytest", f"--cov-report=html:{out}")`,
			}.WithCI("nox -s test"),
			Stages: map[string]string{
				"python-packager": "", "python-installed": "pytest",
				"python-fetch": "pytest rich -e .", "python-test": "pytest",
			},
		},
		"mypy's hook, for another Python": {
			Files: stacktest.Files{"a.py": "", ".pre-commit-config.yaml": `
default_language_version: {python: python3.14}
repos: [{repo: "pre-commit/mirrors-mypy", rev: v1.9.0, hooks: [{id: mypy}]}]`},
			Stages: map[string]string{"ci-types-mypy": "--python-version=3.14"},
		},
		"mypy in a job that asks for any Python": {
			Files: stacktest.Files{"pyproject.toml": pep621, ".github/workflows/ci.yml": `
on: push
jobs: {a: {steps: [{uses: actions/setup-python@v6, with: {python-version: 3.x}}, {run: mypy .}]}}`},
			Stages: map[string]string{"python-types": "--python-version=3.15"},
		},
		"PDM": {
			Files:  stacktest.Files{"pyproject.toml": pep621}.WithCI("pdm install -G test\npdm run pytest"),
			Stages: map[string]string{"python-fetch": "--group test install pytest", "python-test": " pytest"},
		},
		"a program of a file that another includes": {
			Files: stacktest.Files{"setup.py": "", "ci/all.txt": "-r docs.txt", "ci/docs.txt": "doc8"}.
				WithCI("pip install -rci/all.txt\ndoc8 docs"),
			Stages: map[string]string{"python-fetch": "install -r ci/all.txt", "python-lint": "doc8 docs"},
		},
		"the environments of tox that have a factor": {
			Files: stacktest.Files{
				"tox.ini": "[tox]\nenv_list = py312-new, py311-old, lint\n[testenv]\ncommands =\n" +
					"  new: pytest new\n  old: pytest old\n  lint: flake8",
			}.WithCI("tox run -f py311"),
			Stages: map[string]string{"python-test": "pytest old" + pytestReport},
		},
	})
}

func TestWhatTheFetchAsksFor(t *testing.T) {
	tested := stacktest.Files{"test_a.py": "", "requirements.txt": "six"}
	matrix := workflow(`    strategy: {matrix: {python: ["3.12", "3.13", pypy3.10]}}
    steps:
      - uses: actions/setup-python@v5
        with: {python-version: "${{ matrix.python }}"}
      - run: pytest
`)
	for want, files := range map[string]stacktest.Files{
		"prefer 3.13 3.12 prefer 3.11 prefer 3.10 create": tested.With(".github/workflows/ci.yml", matrix),

		"prefer 3.12 create":            tested.With(".python-version", "3.12.1\n"),
		"prefer 3.13 3.14 ":             tested.With("pyproject.toml", "[project]\nrequires-python = '>=3.13'"),
		"prefer 3.9 3.8 create":         tested.With("pyproject.toml", "[project]\nrequires-python = '>=3.8,<3.10'"),
		"-r requirements.txt install -": tested.With("requirements.txt", "six --hash=a").With("setup.py", ""),

		"-e '.[cli]' install pytest": tested.With("pyproject.toml", "[build-system]\n[project]\nname = 'shop'").
			WithCI("pip install pytest\npip install 'Shop[cli]==1.0'\npytest"),
		"-e . install pytest install shop": tested.With("setup.py", "").
			WithCI("pip install pytest\npip install --find-links=wheels shop\npytest"),
		"-e . install -r ci.txt": tested.With("pyproject.toml", "[build-system]\n[project]\nname = 'shop'").
			With("ci.txt", "pytest\nshop\n").WithCI("pip install -r ci.txt\npytest"),
		"install -r requirements.txt install -e . install pytest install --no-deps -e .": tested.
			With("requirements.txt", "Shop==1.0").With("pyproject.toml", "[build-system]\n[project]\nname = 'shop'").
			WithCI("pip install -e .\npip install -r requirements.txt\npytest"),
	} {
		if got := files.Command(t, "python-fetch"); !strings.Contains(got, want) {
			t.Errorf("the fetch ends with %q, want %q in it", got[strings.LastIndex(got, "\n"):], want)
		}
	}
}

func TestTheManagerHasTheVersionThatTheProjectNeeds(t *testing.T) {
	tested := stacktest.Files{"test_a.py": "", "pyproject.toml": pep621}
	for want, files := range map[string]stacktest.Files{
		"poetry<2": tested.WithCI("pipx install poetry==1.8.3\npoetry install\npoetry run pytest"),
		"poetry":   tested.With("poetry.lock", "# generated by Poetry 2.1"),
		"uv==0.9":  tested.With("uv.lock", "").With("pyproject.toml", "[tool.uv]\nrequired-version = '0.9'"),
	} {
		project := files.Project()
		project.Installed = func(program string) bool { return program == "python3" }
		if argv := stacktest.Stages(t, project)["python-manager"].Argv; argv[len(argv)-1] != want {
			t.Errorf("the manager is %q, want %q", argv[len(argv)-1], want)
		}
	}
}

func TestMypyDoesNotTakeTheProjectForALibrary(t *testing.T) {
	stages := stacktest.Files{"requirements.txt": "mypy"}.
		WithCI("pip install -r requirements.txt\nmypy main.py").Stages(t)
	if path, isSet := stages["python-types"].Env["PYTHONPATH"]; !isSet || path != "" {
		t.Errorf("mypy has PYTHONPATH=%q, want it empty", path)
	}
}

func TestATypeCheckDoesWithoutTheOldReleasesOfOtherJobs(t *testing.T) {
	files := stacktest.Files{"test_a.py": "", "check_examples.py": ""}.
		With("pyproject.toml", "[build-system]\n[project]\nname = 'shop'\ndependencies = ['Click>=8']").WithCI(
		"pip install . pytest==8.0 click==8.0.0\npytest", "pip install . mypy\nmypy .",
		"pip install . click==8.0.1\npython check_examples.py")
	if got := files.Command(t, "python-fetch"); strings.Contains(got, "click==") {
		t.Errorf("the linters get %q", got[strings.LastIndex(got, "\n"):])
	}
	if got := files.Command(t, "python-fetch-tests"); !strings.Contains(got, "click==8.0.0") {
		t.Errorf("the tests get %q", got[strings.LastIndex(got, "\n"):])
	}
	entries := stacktest.Load(t, files.Project()).NotChecked
	if len(entries) != 1 || !strings.HasSuffix(entries[0].Reason, "and not click==8.0.1") {
		t.Errorf("not checked: %v", entries)
	}
}

func TestTestsThatShareTheVersionsOfATypeCheckAreNamed(t *testing.T) {
	files := stacktest.Files{"test_a.py": ""}.
		With("pyproject.toml", "[build-system]\n[project]\nname = 'shop'\ndependencies = ['click']").
		WithCI("pdm install\npip install click==8.0.0\npdm run pytest", "uv run mypy .")
	entries := stacktest.Load(t, files.Project()).NotChecked
	if len(entries) != 1 || !strings.HasSuffix(entries[0].Reason, "and not click==8.0.0") {
		t.Errorf("not checked: %v", entries)
	}
}

func TestAModuleOfTheSystemIsNamed(t *testing.T) {
	stacktest.WantPlans(t, map[string]stacktest.Plan{"from apt": {
		Files: stacktest.Files{"pyproject.toml": ""}.
			WithCI("pip install pytest\npytest", "sudo apt-get install reuse\npython -m reuse lint"),
		Stages:     map[string]string{"python-test": ""},
		NotChecked: "CI has reuse from the system's packages, which its environment here lacks",
	}})
}

func TestTheWholeJobOfTheTestsHasTheirPackages(t *testing.T) {
	stages := stacktest.Files{"pyproject.toml": ""}.
		WithCI("pip install pytest mkdocs\npytest\nmkdocs build", "pip install mypy six\nmypy .").Stages(t)
	for name, want := range map[string]bool{"python-test": true, "python-build": true, "python-types": false} {
		if line := strings.Join(stages[name].Argv, " "); line == "" || strings.Contains(line, ".venv/tests/") != want {
			t.Errorf("%s runs %q", name, line)
		}
	}
}

func TestAPathThatLeavesTheFolderOfTox(t *testing.T) {
	const settings = "[testenv]\ndeps = pytest\ncommands = pytest {envdir}/../../tests\n"
	line := strings.Join(stacktest.Files{"tox.ini": settings}.WithCI("tox -e py").Stages(t)["python-test"].Argv, " ")
	if !strings.Contains(line, "pytest ./tests ") {
		t.Errorf("the tests are run by %q", line)
	}
}
