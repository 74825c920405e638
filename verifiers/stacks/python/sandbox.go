package python

import (
	"regexp"
	"strings"

	"example.com/verify/internal/toolneeds"
)

func sandboxNeeds() toolneeds.Tool {
	scrub := toolneeds.WithoutCredentialLines
	return toolneeds.Tool{
		Programs: []string{
			"python",
			"pip",
			"pipx",
			"pip-sync",
			"uv",
			"uvx",
			"poetry",
			"pipenv",
			"pdm",
			"hatch",
			"tox",
			"nox",
		},
		Toolchains: []string{
			".pyenv", ".local/share/uv/python", ".local/share/uv/tools", ".local/share/pipx/venvs", ".local/pipx/venvs",
			".local/lib",
		},
		InstallMarks: []string{"pyvenv.cfg", "conda-meta"},
		Interpreters: []string{".venv/bin/python", "bin/python"},
		Variables: toolneeds.Variables{
			Toolchains: []string{"PYENV_ROOT", "VIRTUAL_ENV", "CONDA_PREFIX", "UV_PYTHON_INSTALL_DIR"},
			Always:     []string{"PYENV_VERSION"},
			Mirrors: []string{
				"PIP_INDEX_URL",
				"PIP_EXTRA_INDEX_URL",
				"PIP_NO_INDEX",
				"PIP_TRUSTED_HOST",
				"PIP_DEFAULT_TIMEOUT",
				"PIP_TIMEOUT",
				"PIP_RETRIES",
				"PIP_DISABLE_PIP_VERSION_CHECK",
				"UV_INDEX",
				"UV_INDEX_URL",
				"UV_DEFAULT_INDEX",
				"UV_EXTRA_INDEX_URL",
				"UV_NATIVE_TLS",
			},
			Files: []string{"REQUESTS_CA_BUNDLE", "PIP_CERT", "PIP_FIND_LINKS"},
		},
		Settings: []toolneeds.Settings{
			{Path: ".config/pip/pip.conf", Variable: "PIP_CONFIG_FILE", Scrub: scrub, Online: true},
			{Path: ".pip/pip.conf", Scrub: scrub, Online: true},
			{Path: ".config/uv/uv.toml", Scrub: scrub, Online: true},
		},
		Folders: []toolneeds.Folder{
			{Usual: ".cache/pip", Variable: "PIP_CACHE_DIR", Setting: "cache-dir", Seed: seedPip, Downloads: true},
			{Usual: ".cache/uv", Variable: "UV_CACHE_DIR", Setting: "cache-dir", Seed: seedUV, Downloads: true},
		},
		Unreachable: []string{
			"pip could not get the tool",
			"failed to establish a new connection", "all attempts to connect to", "dns error",
			"http error 404 while getting", "http error 403 while getting", ".whl)\n",
		},
		NotFound: []string{
			"no matching distribution found for", "was not found in the package registry", "there is no version of",
		},
		Downloaders: []string{"pip install", "pip download", "pip wheel", "pipx install", "uv add", "uv lock"},
		TooOld: []string{
			"requires a different python", "no interpreter found for python", "is not supported by the project",
			"incompatible with the project's python requirement",
			"is not allowed by the project", "does not satisfy python", "required uv version",
			"command exists in these python versions", // pyenv has it, and it is not the chosen one
		},
		FindTooOld: findOtherPython,
		// The project's own build fails in other words, since its install is editable.
		Absent: []string{
			"failed building wheel for", "getting requirements to build wheel did not run", "pg_config executable",
			"not supporting pep 517 builds", ") was included because", "unsupported locale setting",
			"need to install a library", "cannot open shared object file", "librarynotfounderror",
		},
	}
}

// findOtherPython returns pip's words for releases that need another Python, unless it was asked for none of those.
func findOtherPython(output string) string {
	const sign = "that require a different python version: "
	_, rest, found := strings.Cut(output, sign)
	if !found {
		return ""
	}
	ignored, rest, _ := strings.Cut(rest, "\n")
	pin := regexp.MustCompile(`No matching distribution found for (\S+)==([\w.]+)\s`).FindStringSubmatch(rest + "\n")
	if pin == nil {
		return "Ignored the following versions " + sign + strings.TrimSpace(ignored)
	}
	for release := range strings.SplitSeq(ignored, "; ") {
		if strings.HasPrefix(release, pin[2]+" ") {
			return pin[1] + " " + strings.TrimSpace(release)
		}
	}
	return ""
}
