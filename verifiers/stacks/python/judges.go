package python

import "example.com/verify/internal/judges"

func judgeRules() judges.Rules {
	return judges.Rules{
		Tests: []string{"**/{test_*,*_test,tests,conftest}.py"},
		Settings: []string{
			"**/{,.}{pytest,mypy}.ini",
			"**/{,.}{pytest,ruff}.toml",
			"**/.{flake8,coveragerc,pylintrc}",
			"**/pyrightconfig.json",
		},
		Parts: []judges.Part{
			// Dotted keys under a bare [tool] can set anything.
			{
				Files:      []string{"**/pyproject.toml"},
				Appendable: true,
				Find:       judges.Tables(`tool|tool\.(` + checkers + `)\b.*`),
			},
			{
				Files:      []string{"**/{setup.cfg,tox.ini}"},
				Appendable: true,
				Find:       judges.Tables(`(tool:)?(` + checkers + `)\b.*`),
			},
		},
		Manifests: []string{
			"**/{pyproject.toml,setup.py,setup.cfg,Pipfile,Pipfile.lock,uv.lock,poetry.lock,pdm.lock}",
			"**/*requirements*{.txt,/*}",
		},
	}
}

const checkers = "pytest|ruff|mypy|pyright|basedpyright|ty|flake8|pycodestyle|" +
	"pylint|black|isort|coverage|bandit|codespell"
