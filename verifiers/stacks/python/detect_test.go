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
		"Python with no tests":         {Files: stacktest.Files{"pyproject.toml": pep621, "a.py": ""}, Want: ""},
		"Python on PATH":               {Files: stacktest.Files{"pyproject.toml": "[tool.ruff]\n", "test_a.py": ""}, Want: "python-lint python-test"},
		"a linter of no known version": {Files: stacktest.Files{"pyproject.toml": pep621 + "[tool.mypy]\n", "test_a.py": ""}, Want: "python-fetch python-test"},
		"a linter that is declared":    {Files: stacktest.Files{"pyproject.toml": pep621 + "[tool.mypy]\n", "requirements/typing.txt": "mypy==1.9", "tests/requirements.txt": "", "tests/test_a.py": ""}, Want: "python-fetch python-test python-types"},
		"Python projects below":        {Files: stacktest.Files{"requirements.txt": "", "api/pyproject.toml": "", "api/test_a.py": ""}, Want: "python-test:api"},
	})
}

func TestCommands(t *testing.T) {
	for _, tc := range []struct {
		files stacktest.Files
		// The command of stage ends with want.
		stage, want string
	}{
		{stacktest.Files{"setup.py": "", "tests/test_a.py": unitTest}, "python-test", "python3 -m unittest discover --verbose --start-directory=tests"},
		{stacktest.Files{"setup.py": "", "test_a.py": unitTest + "def test_b(): pass"}, "python-test", "pytest --continue-on-collection-errors --junitxml=__pycache__/verify-tests.xml"},
		{
			stacktest.Files{"test_a.py": "", "pyproject.toml": pep621 + "[dependency-groups]\ntest = ['a>1', {include-group = 'b'}]\nb = ['b', {include-group = 'test'}]\ndocs = ['c']"},
			"python-fetch", "pip false a>1 b -e . pytest",
		},
		{
			stacktest.Files{"test_a.py": "", "uv.lock": "\nname = \"pytest\"\n", "pyproject.toml": pep621 + "[project.optional-dependencies]\ntest = ['pytest']"},
			"python-fetch", "uv false --extra test",
		},
		{stacktest.Files{"test_a.py": "", "pyproject.toml": "[tool.poetry.dependencies]\npython = \"3\"\nsix = \"*\"\n"}, "python-fetch", "pip false pytest six"},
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
	if got := strings.Join(stages["python-fetch"].Argv, " "); !strings.HasSuffix(got, " .venv uv false") {
		t.Errorf("the fetch runs %q", got)
	}
	if got := stages["python-test"].Argv[0]; got != ".venv/bin/python" {
		t.Errorf("the tests run in %q", got)
	}
}
