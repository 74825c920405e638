package node

import (
	"bytes"
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"

	"example.com/verify/internal/toolneeds"
	"example.com/verify/result"
)

func sandboxNeeds() toolneeds.Tool {
	scrub := toolneeds.WithoutCredentialLines
	return toolneeds.Tool{
		Programs:       []string{"npm", "npx", "pnpm", "pnpx", "yarn", "corepack", "node", "bun", "bunx"},
		Toolchains:     []string{".nodenv", ".nvm", ".volta", ".local/share/fnm"},
		PackageFolders: []string{"node_modules"},
		Variables: toolneeds.Variables{
			Toolchains: []string{"NVM_DIR", "FNM_DIR", "VOLTA_HOME"},
			Mirrors: []string{
				"NPM_CONFIG_REGISTRY",
				"YARN_REGISTRY",
				"YARN_NPM_REGISTRY_SERVER",
				"COREPACK_NPM_REGISTRY",
			},
			Files: []string{"NODE_EXTRA_CA_CERTS", "NPM_CONFIG_CAFILE", "YARN_HTTPS_CA_FILE_PATH"},
			Proxies: []string{
				"NPM_CONFIG_PROXY",
				"NPM_CONFIG_HTTPS_PROXY",
				"NPM_CONFIG_NOPROXY",
				"YARN_HTTP_PROXY",
				"YARN_HTTPS_PROXY",
			},
		},
		Settings: []toolneeds.Settings{
			{Path: ".npmrc", Variable: "NPM_CONFIG_USERCONFIG", Scrub: scrub},
			{Path: ".yarnrc", Scrub: scrub},
			{Path: ".yarnrc.yml", Scrub: scrub},
			{Path: ".config/pnpm/rc", Scrub: scrub},
		},
		Folders: []toolneeds.Folder{
			{Usual: ".npm", Variable: "npm_config_cache", Setting: "cache"},
			{Usual: ".local/share/pnpm/store", Variable: "npm_config_store_dir", Setting: "store-dir"},
			{Usual: ".yarn/berry", Variable: "YARN_GLOBAL_FOLDER", Setting: "globalFolder"},
		},
		Adapt: func(s toolneeds.Sandbox) []toolneeds.Variable {
			return slices.Concat(throughProxy(s), withEmptyTaskCaches(s), withYarnAtHome(s), withoutRetries(s))
		},
		Unreachable: []string{
			"econnrefused", "connectionrefused", "econnreset",
			"eai_again", " enotfound", "(enotfound)", "etimedout",
			// A mirror lacks the archive of a known version, as npm, Bun, pnpm and the two Yarns say.
			".tgz' could not be found", ".tgz - 40", ".tgz: not found", ".tgz: forbidden",
			".tgz: request failed", ".tgz\n",
			"err_pnpm_fetch_403", "err_pnpm_fetch_429", "err_pnpm_fetch_5",
			"missing time for version", // A mirror leaves out what pnpm's trust policy reads.
		},
		// From version 11, pnpm asks for the metadata of locked packages too.
		Locked: []string{"resolution step is skipped", "lockfile failed supply-chain policy check"},
		NotFound: []string{
			"err_pnpm_fetch_404", "404 not found - get ", "no matching version found for",
			"couldn't find any versions for", "error: get … - 404", "yn0035",
		},
		Downloaders: []string{
			"npm info", "npm view", "npm show", "npm install", "npm i", "npm ci", "npm outdated", "npm audit",
			"pnpm info", "pnpm view", "pnpm install", "pnpm add", "pnpm dlx", "yarn info", "yarn install", "yarn add",
		},
		// A native module was built for another release of Node.js.
		Absent: []string{
			"module did not self-register", "compiled against a different node.js version",
			"does not yet support your current environment",
		},
		Offline: []string{"<no response> fetch failed", "from google fonts"},
		TooOld: []string{
			"node: bad option", "is not allowed in node_options",
			"error code ebadengine", "err_pnpm_unsupported_engine",
			"the engine \"node\" is incompatible", "requires at least node.js", "requires node.js",
			"you are using node.js", "requires node version", "err_unknown_builtin_module",
			"executable doesn't exist at", "could not find chrome (ver.", // a browser, as Playwright and Puppeteer say
			"launcher … not found. not installed?", // as Testem says
			"could not find '/…*",                  // "node --test" has taken a glob for a name.
			// What Node 22 and later have.
			`unknown file extension ".ts"`, "withresolvers is not a function", "object.groupby is not a function",
			"map.groupby is not a function", "array.fromasync is not a function", "promise.try is not a function",
			"regexp.escape is not a function", "markasuncloneable is not a function",
			"tracingchannel is not a function", "referenceerror: iterator is not defined",
			"'node:fs' does not provide an export named 'globsync'",
			"'node:fs/promises' does not provide an export named 'glob'",
			"'node:module' does not provide an export named", "'node:util' does not provide an export named",
		},
	}
}

// throughProxy is for npm, which prefers a proxy in its own settings to HTTPS_PROXY, and
// for Yarn from version 2 and Node itself, which ignore that variable.
func throughProxy(s toolneeds.Sandbox) []toolneeds.Variable {
	if s.ProxyHost == "" {
		return nil
	}
	return append(s.Proxied("npm_config_proxy", "npm_config_https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"),
		toolneeds.Variable{Name: "npm_config_noproxy", Value: toolneeds.NoProxy},
		toolneeds.Variable{Name: "NODE_USE_ENV_PROXY", Value: "1"})
}

// withEmptyTaskCaches starts Turborepo and Nx as a fresh checkout does. They replay a task's old
// result after a change to any file that its inputs leave out, as they often do a shared tsconfig.json.
func withEmptyTaskCaches(s toolneeds.Sandbox) []toolneeds.Variable {
	temporary := cmp.Or(s.Getenv("TMPDIR"), "/tmp")
	vars := []toolneeds.Variable{
		{Name: "TURBO_CACHE_DIR", Value: path.Join(temporary, "turbo-cache")},
		{Name: "NX_CACHE_DIRECTORY", Value: path.Join(temporary, "nx-cache")},
		{Name: "NX_WORKSPACE_DATA_DIRECTORY", Value: path.Join(temporary, "nx-data")},
		{Name: "NX_NO_CLOUD", Value: "true"},
	}
	if usesTurborepo1(s.Dir) { // It has no variable for its cache's folder. Later ones refuse this beside --cache.
		vars = append(vars, toolneeds.Variable{Name: "TURBO_FORCE", Value: "true"})
	}
	return vars
}

// usesTurborepo1 reports whether the nearest turbo.json has the key that version 2 renamed.
func usesTurborepo1(dir string) bool {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		name := filepath.Join(dir, "turbo.json")
		if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() && info.Size() < 1<<20 {
			text, _ := os.ReadFile(name)
			return bytes.Contains(text, []byte(`"pipeline"`))
		}
	}
	return false
}

// withYarnAtHome is for Yarn 1, which as root keeps its files in /usr/local, and warns on each start if it cannot.
// It uses the home folder if it takes root to be faked.
func withYarnAtHome(s toolneeds.Sandbox) []toolneeds.Variable {
	if !s.AsRoot || s.Level == result.LevelNone || !slices.Contains(s.Argv, "yarn") {
		return nil
	}
	return []toolneeds.Variable{{Name: "FAKEROOTKEY", Value: "1"}}
}

// withoutRetries has a download that the sandbox denies fail at once. npm would try each again for over a minute.
func withoutRetries(s toolneeds.Sandbox) []toolneeds.Variable {
	if s.HasNetwork || s.Level == result.LevelNone {
		return nil
	}
	return []toolneeds.Variable{{Name: "npm_config_fetch_retries", Value: "0"}}
}
