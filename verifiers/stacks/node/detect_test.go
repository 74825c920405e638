package node_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func npmWith(scripts, rest string) string { return `{"scripts": {` + scripts + `}` + rest + `}` }

const withTools = `, "devDependencies": {"eslint": "9", "typescript": "5", "mocha": "^10.1.0"}`

func TestStages(t *testing.T) {
	stacktest.WantStages(t, map[string]stacktest.Case{
		"npm's placeholder": {
			Files: stacktest.Files{
				"package.json": npmWith(`"test": "echo \"Error: no test specified\" && exit 1"`, withTools),
			},
			Want: "",
		},
		"a test that is none": {
			Files: stacktest.Files{"package.json": npmWith(`"test": "echo ok"`, "")},
			Want:  "",
		},
		"nothing to install": {
			Files: stacktest.Files{"package.json": "\ufeff" + npmWith(`"test": "node --test"`, "")},
			Want:  "node-test",
		},
		"an install that only runs scripts": {
			Files: stacktest.Files{"package.json": npmWith(`"test": "node --test", "preinstall": "node a.js"`, "")},
			Want:  "node-fetch node-test",
		},
		"an install that does more than set up hooks": {
			Files: stacktest.Files{"package.json": npmWith(`"test": "node --test", "prepare": "husky; node a.js"`, "")},
			Want:  "node-fetch node-test",
		},
		"configured tools": {
			Files: stacktest.Files{
				"package.json":     npmWith(`"test": "jest"`, withTools),
				"eslint.config.js": "",
				"tsconfig.json":    "{/* none */}",
			},
			Want: "node-fetch node-lint node-test node-types",
		},
		"tools that the tests run": {
			Files: stacktest.Files{
				"package.json": npmWith(
					`"pretest": "npm run lint && npm run build", "test": "jest", "lint": "eslint", "build": "tsc"`,
					withTools,
				),
				"tsconfig.json": "{}",
			},
			Want: "node-fetch node-test",
		},
		"a site's build, and a linter that edits": {
			Files: stacktest.Files{
				"package.json": npmWith(`"test": "jest", "build": "next build", "lint": "xo --fix"`, ""),
			},
			Want: "node-build node-test",
		},
		"workspaces": {Files: stacktest.Files{
			"package.json":     `{"workspaces": ["p/*", "!p/old"]}`,
			"p/a/package.json": npmWith(`"build": "tsc"`, ""),
			"p/b/package.json": npmWith(
				`"test": "jest"`,
				"",
			),
			"p/old/package.json": npmWith(`"test": "jest"`, withTools),
		}, Want: "node-build node-fetch node-fetch:p:old node-test:p:b node-test:p:old"},
	})
}

func TestCommands(t *testing.T) {
	script := func(line string, more ...string) stacktest.Files {
		files := stacktest.Files{"package.json": npmWith(`"test": "`+line+`"`, withTools)}
		for _, name := range more {
			files[name] = ""
		}
		return files
	}
	for _, tc := range []struct {
		files stacktest.Files
		// The command of stage ends with want.
		stage, want string
	}{
		{script("cross-env A=1 jest"), "node-test", "npm run test -- --json --outputFile=.verify-tests"},
		{
			script("tsc && nyc mocha", "yarn.lock"),
			"node-test", "yarn run test --reporter=json --reporter-option=output=.verify-tests",
		},
		{script("jest && tsd"), "node-test", "npm run test"},
		{script("jest | tee log"), "node-test", "npm run test"},
		{script("mocha -R dot"), "node-test", "npm run test"},
		{script("jest", "yarn.lock"), "node-fetch", "yarn install --frozen-lockfile"},
		{script("jest", "yarn.lock", ".yarnrc.yml"), "node-fetch", "yarn install --immutable"},
		{
			stacktest.Files{
				"package.json": "{}", "pnpm-workspace.yaml": "packages:\n  - p/*",
				"p/a/package.json": npmWith(`"test": "vitest"`, ""),
			},
			"node-test:p:a", "--outputFile.junit=.verify-tests",
		},
	} {
		if got := tc.files.Command(t, tc.stage); !strings.HasSuffix(got, tc.want) {
			t.Errorf("%s runs %q, want it to end with %q", tc.stage, got, tc.want)
		}
	}
}

func TestPlans(t *testing.T) {
	app := stacktest.Files{"package.json": npmWith(
		`"build": "vite build", "lint": "eslint .", "test:unit": "node --test", "test:watch": "node --test --watch",
		"test:e2e": "playwright test", "check": "svelte-check"`, withTools), "package-lock.json": ""}
	workspace := stacktest.Files{
		"package.json":     npmWith(`"lint": "eslint ."`, `, "workspaces": ["p/*"]`),
		"p/a/package.json": npmWith(`"lint": "eslint src", "typecheck": "tsc --noEmit", "test": "ava"`, ""),
	}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"with no CI, every script that checks": {
			Files:      app,
			NotChecked: "it needs a browser",
			Stages: map[string]string{
				"node-fetch": "install --no-save --no-audit --no-fund --cache ~/.cache/npm",
				"node-build": "npm run build",
				"node-lint":  "npm run lint",
				"node-test":  "npm run test:unit",
				"node-check": "npm run check",
			},
		},
		"Vite+ comes with the project's packages": {
			Files: stacktest.Files{
				"package.json": npmWith(`"build": "vp pack"`, `, "devDependencies": {"vite-plus": "0.2"}`),
			}.WithCI("vp install\nvp fmt --check\nvp run build\nvp test"),
			Stages: map[string]string{
				"node-format": "vp fmt --check", "node-build": "vp run build", "node-test": "",
			},
		},
		"CI decides what is a gate": {
			Files: app.WithCI("npm ci\nnpm run test:unit\nnpm run check"),
			Stages: map[string]string{
				"node-fetch": "npm ci --no-audit --no-fund --cache ~/.cache/npm", "node-lint?": "npm run lint",
				"node-test": "npm run test:unit", "node-types": "npm run check",
			},
			NotChecked: "no step of CI calls this script",
		},
		"tests that need a service are not run in a way of our own": {
			Files: stacktest.Files{"package.json": npmWith(`"lint": "eslint .", "test": "jest"`, "")}.
				WithCI("npm run lint\ndocker compose up -d\nDATABASE=ci npm test"),
			Stages:     map[string]string{"node-lint": "npm run lint"},
			NotChecked: "it needs the service that `docker compose up -d` starts",
		},
		"a build that downloads fonts": {
			Files: stacktest.Files{
				"package.json":   npmWith(`"build": "next build", "test": "ava"`, ""),
				"app/layout.tsx": `import {Inter} from "next/font/google"`,
			}.WithCI("npm run build\nnpm test"),
			Stages:     map[string]string{"node-test": "npm test"},
			NotChecked: "it downloads web fonts, and checks have no network",
		},
		"a lint script that edits": {
			Files:  stacktest.Files{"package.json": npmWith(`"lint": "eslint src --fix"`, withTools), ".eslintrc": ""},
			Stages: map[string]string{"node-lint": "-- eslint src"},
		},
		"tests for which CI installs a browser": {
			Files: stacktest.Files{"package.json": npmWith(`"lint": "xo", "test": "vitest --browser"`, "")}.
				WithCI("npm run lint\nnpx playwright install\nnpm test"),
			Stages: map[string]string{"node-lint": "npm run lint"}, NotChecked: "it needs a browser",
		},
		"a linter that wraps ESLint": {
			Files:  stacktest.Files{"package.json": npmWith(`"lint": "next lint"`, withTools), ".eslintrc": ""},
			Stages: map[string]string{"node-lint": "npm run lint"},
		},
		"a package.json that only sets a type": {
			Files: stacktest.Files{
				"package.json": npmWith(`"test": "ava"`, ""), "test/esm/package.json": `{"type": "module"}`,
				"test/esm/a.test.js": "import test from 'node:test'",
			},
			Stages: map[string]string{"node-test": "npm run test"},
		},
		"pnpm passes options on only after run": {
			Files: stacktest.Files{
				"package.json":   npmWith(`"test": "jest"`, ""),
				"pnpm-lock.yaml": "",
			}.WithCI(
				"pnpm test",
			),
			Stages: map[string]string{"node-test": "pnpm run test --json --outputFile=.verify-tests"},
		},
		"a member's own checks": {Files: workspace, Stages: map[string]string{
			"node-lint": "npm run lint", "node-types:p:a": "npm run typecheck", "node-test:p:a": "npm run test",
		}},
		"linters with no script": {
			Files: stacktest.Files{
				"package.json": `{"devDependencies": {"@biomejs/biome": "1", "oxlint": "1", "prettier": "3"}}`,
				"biome.json":   "", ".oxlintrc.json": "", ".prettierrc": "",
			},
			Stages: map[string]string{
				"node-lint":        "biome ci .",
				"node-lint-oxlint": "oxlint",
				"node-format?":     "prettier --check .",
			},
		},
		"Bun": {
			Files:  stacktest.Files{"package.json": "{}", "bun.lock": "", "a.test.ts": `import "bun:test"`},
			Stages: map[string]string{"node-fetch": "bun install --frozen-lockfile", "node-test": "bun test"},
		},
	})
}

func TestAMissingManagerIsFetchedAtItsVersion(t *testing.T) {
	p := stacktest.Files{
		"package.json": npmWith(`"test": "ava"`, `, "packageManager": "pnpm@9.1.0+sha512.ab"`),
	}.Project()
	p.Installed = func(program string) bool { return program != "pnpm" }
	stages := stacktest.Stages(t, p)
	if got := stages["node-manager"].Argv; got[len(got)-1] != "pnpm@9.1.0" {
		t.Errorf("the manager comes from %q", got)
	}
	if got := strings.Join(stages["node-test"].Argv, " "); !strings.Contains(got, "verify-tools") {
		t.Errorf("the tests do not find it: %s", got)
	}
}

func TestNoBrowserIsDownloadedForTestsThatAreLeftOut(t *testing.T) {
	scripts := `"test": "mocha", "test:browser": "node page.test.js"`
	files := stacktest.Files{"package.json": npmWith(scripts, `, "devDependencies": {"puppeteer": "24"}`)}
	for commands, want := range map[string]string{"npm test": "", "npm test\nnpm run test:browser": "1"} {
		if got := files.WithCI(commands).Stages(t)["node-fetch"].Env["PUPPETEER_SKIP_DOWNLOAD"]; got != want {
			t.Errorf("with %q, PUPPETEER_SKIP_DOWNLOAD is %q, want %q", commands, got, want)
		}
	}
}

func TestAnInstallGetsTheVariablesThatItsScriptsRead(t *testing.T) {
	scripts := `"test": "mocha", "prepare": "[ $BUILD = no ] || tsc"`
	files := stacktest.Files{"package.json": npmWith(scripts, `, "devDependencies": {"mocha": "11"}`)}
	const job = "BUILD=no OTHER=1 npm install\nnpm test"
	if env := files.WithCI(job).Stages(t)["node-fetch"].Env; env["BUILD"] != "no" || env["OTHER"] != "" {
		t.Errorf("the install has %v", env)
	}
	if env := files.WithCI(job, "npm install").Stages(t)["node-fetch"].Env; env["BUILD"] != "" {
		t.Errorf("where another job builds, the install has %v", env)
	}
}

func TestTheManagersAreThoseOfCI(t *testing.T) {
	project := stacktest.Files{"package.json": npmWith(`"test": "ava"`, ""), "pnpm-lock.yaml": ""}.
		WithCI("npm install -g pnpm@9\npnpm test\nbun test").Project()
	project.Installed = func(program string) bool { return program == "node" }
	got := strings.Join(stacktest.Stages(t, project)["node-manager"].Argv, " ")
	if !strings.HasSuffix(got, "pnpm@9 bun@1") {
		t.Errorf("node-manager runs %q", got)
	}
}

func TestWhatCISaysOfAPackage(t *testing.T) {
	bun := stacktest.Files{"package.json": `{"scripts": {"test": "bun test"}}`, "bun.lock": ""}
	pinned := bun.With(".github/workflows/ci.yml", "on: pull_request\njobs:\n  a:\n    steps:\n"+
		"      - {uses: oven-sh/setup-bun@v2, with: {bun-version: 1.2.2}}\n      - run: bun test")
	p := pinned.Project()
	p.Installed = func(program string) bool { return program != "bun" }
	if got := stacktest.Stages(t, p)["node-manager"].Argv; !slices.Contains(got, "bun@1.2.2") {
		t.Errorf("the manager is installed by %q", got)
	}
	if got := pinned.Command(t, "node-test"); !strings.Contains(got, "bun test") {
		t.Errorf("the tests run by %q", got)
	}

	site := stacktest.Files{"site/package.json": `{"scripts": {"lint": "eslint ."}}`}.WithCI("bats t")
	if got := site.Names(t); got != "ci-test-bats" {
		t.Errorf("a package that CI leaves alone and that has no tests gives %s", got)
	}
}

func TestInstallsForProduction(t *testing.T) {
	const reason = "it leaves out the devDependencies, which every check has here"
	files := stacktest.Files{"package.json": npmWith(`"test": "node --test"`, withTools)}
	stages := map[string]string{"node-test": ""}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"by an option": {Files: files.WithCI("npm i --omit dev\nnpm test"), Stages: stages, NotChecked: reason},
		"by a variable": {
			Files: files.WithCI("NODE_ENV=production npm i\nnpm test"), Stages: stages, NotChecked: reason,
		},
		"strict about engines": {
			Files: files.WithCI("npm i --engine-strict\nnpm test"), Stages: stages,
			NotChecked: "here it takes packages whatever Node.js they ask for",
		},
		"for no check": {Files: files.WithCI("npm i\nnpm test", "npm i --omit=dev"), Stages: stages},
	})
}

func TestWhatCILeavesOut(t *testing.T) {
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"the tests of an example": {
			Files: stacktest.Files{"examples/package.json": npmWith(`"test": "jest", "build": "tsc"`, withTools)}.
				WithCI("cd examples\nnpm install\nnpm run build"),
			Stages: map[string]string{"node-build:examples": "", "node-test:examples?": ""},
		},
		"a linter with settings from the network": {
			Files: stacktest.Files{"package.json": npmWith(`"test": "jest"`, withTools)}.
				WithCI("npm test\ncheck-jsonschema --schemafile https://example.com/a.json a.yml"),
			Stages: map[string]string{"node-test": ""}, NotChecked: "it reads from the network, and checks have none",
		},
		"scripts that wait for edits": {
			Files: stacktest.Files{"package.json": npmWith(
				`"test": "jest", "test:unit": "jest --watchAll", "typecheck": "tsc --noEmit -w"`, withTools)},
			Stages: map[string]string{"node-test": ""},
		},
		"a task of Turborepo's that waits for another check, and cannot run whole": {
			Files: stacktest.Files{
				"package.json":   npmWith("", `, "workspaces": ["*"], "devDependencies": {"turbo": "2", "jest": "29"}`),
				"turbo.json":     `{"tasks": {"test": {"dependsOn": ["//#lint"]}}} // with a comment` + "\n",
				"a/package.json": `{"scripts": {"test": "npm audit"}}`,
			}.WithCI("npm install\nnpx jest\nnpx turbo test"),
			Stages: map[string]string{"node-test": ""},
			NotChecked: "verify cannot read all of its steps, and it cannot run whole: it needs the network; " +
				"it needs the network",
		},
		"a program that only CI adds": {
			Files: stacktest.Files{"package.json": npmWith(`"test": "jest", "web": "webpack"`, withTools)}.
				WithCI("npm install\nnpm test\nnpm install --no-save webpack-cli\nnpm run web"),
			Stages:     map[string]string{"node-test": ""},
			NotChecked: "its program comes from `npm install --no-save webpack-cli`, and not from package.json",
		},
		"one build with several settings": {
			Files: stacktest.Files{"package.json": npmWith(`"build": "tsup"`, withTools)}.
				WithCI("npm run build", "FORCE_COLOR=1 npm run build", "TARGET=web npm run build"),
			Stages:     map[string]string{"node-build": ""},
			NotChecked: "it runs once here, and not again with TARGET=web",
		},
		"scripts that CI runs after an install without them": {
			Files: stacktest.Files{"package.json": npmWith(`"test": "jest", "postinstall": "patch-package"`, "")}.
				WithCI("npm install --ignore-scripts && npm run postinstall\nnpm rebuild esbuild\nnpm test"),
			Stages: map[string]string{
				"node-test": "",
				"node-fetch": `"$@" && npm run postinstall && npm rebuild esbuild npm ` +
					"npm install --no-save --no-audit --no-fund --cache ~/.cache/npm --ignore-scripts",
			},
		},
		"a check of the packed package": {
			Files: stacktest.Files{"package.json": npmWith(`"test": "jest"`, withTools)}.
				WithCI("npm install\nnpm test\nnpm install shop-1.tgz\nnode_modules/.bin/eslint ."),
			Stages:     map[string]string{"node-test": ""},
			NotChecked: "it follows `npm install shop-1.tgz`, which cannot run",
		},
		"a dependency that a missing program builds": {
			Files: stacktest.Files{
				"web/package.json": npmWith(`"build": "tsc"`, `, "dependencies": {"core": "file:../core/pkg"}`),
			}.WithCI("missing-pack --out pkg\ncd web\nnpm install\nnpm run build"),
			NotChecked: "it needs the package in ../core/pkg, which is not made here; " +
				"verify cannot tell whether it is a check",
		},
		"a check of what an unknown program makes": {
			Files: stacktest.Files{"package.json": npmWith(
				`"test": "jest", "pages": "pagegen -o site/api && node check-pages.js site/api"`, withTools),
				"check-pages.js": "",
			}.WithCI("npm install\nnpm test\nnpm run pages"),
			Stages:     map[string]string{"node-test": ""},
			NotChecked: "verify cannot tell whether it is a check; it needs site/api, which is not made here",
		},
	})
}

func TestAPackageWaitsForTheOneThatItInstalls(t *testing.T) {
	project := stacktest.Files{
		"package.json":      npmWith(`"build": "tsc", "test": "jest"`, withTools),
		"till/package.json": npmWith(`"test": "jest"`, `, "dependencies": {"jest": "29", "shop": "file:.."}`),
	}
	project.WantNeeds(t, map[string]string{
		"node-fetch:till": "node-fetch", "node-test:till": "node-fetch:till node-build",
	})
	project.WithCI("npm install\ncd till\nnpm install\nnpm test").WantNeeds(t, map[string]string{
		"node-fetch:till": "node-fetch", "node-test:till": "node-fetch:till",
	})
}

func TestAScriptWaitsOnlyForThePackagesThatItMayEnter(t *testing.T) {
	manifest := npmWith(`"test": "jest"`, withTools)
	project := stacktest.Files{"package.json": manifest, "till/package.json": manifest}
	for script, want := range map[string]string{
		"node --test *.js":                        "node-fetch",
		"node --test till/*.js":                   "node-fetch node-fetch:till",
		"for d in $(ls); do node --test $d; done": "node-fetch node-fetch:till",
	} {
		project.WithCI(script, "cd till\nnpm test").WantNeeds(t, map[string]string{"ci-test-node": want})
	}
}

func TestAFetchedBunRunsAFileToo(t *testing.T) {
	files := stacktest.Files{"package.json": `{"scripts": {}}`, "package-lock.json": "", "bin/check.js": ""}
	stacktest.WantPlans(t, map[string]stacktest.Plan{"": {
		Files: files.WithCI("npm ci\nbun bin/check.js"), Lacks: "bun",
		Stages: map[string]string{"node-manager": "bun@1", "node-check": "bun bin/check.js"},
	}})
}

func TestTestsThatCILeavesOutWaitForItsWholeBuild(t *testing.T) {
	const scripts = `"build": "rimraf dist && tsc && rollup -c", "test": "jest"`
	files := stacktest.Files{
		"package.json": `{"main": "dist/a.js", "scripts": {` + scripts + `}}`, "package-lock.json": "", "dist/a.js": "",
	}
	files.WithCI("npm ci\nnpm run build\ngit diff --exit-code").WantNeeds(t, map[string]string{
		"node-test": "node-fetch node-build ci-check-rollup",
	})
}

func TestAPackageAmongTheTestsThatCILeavesAlone(t *testing.T) {
	const manifest = `{"scripts": {"test": "mocha"}, "devDependencies": {"mocha": "1"}}`
	files := stacktest.Files{"test/modules/shop/package.json": manifest}
	if got := files.WithCI("bats t").Names(t); got != "ci-test-bats" {
		t.Errorf("the stages are %s", got)
	}
	if got := files.WithCI("cd test/modules/shop\nnpm i\nnpm test").Names(t); !strings.Contains(got, "node-test") {
		t.Errorf("where CI tests it, the stages are %s", got)
	}
}

func TestWhichYarn(t *testing.T) {
	const first, later = "# yarn lockfile v1\n", "\n__metadata:\n"
	for _, c := range []struct {
		named, lock string
		isLater     bool
	}{{"yarn@1.22.22", "", false}, {"", first, false}, {"yarn@4.1.0", first, true}, {"", later, true}, {"", "", true}} {
		files := stacktest.Files{
			"package.json": npmWith(`"test": "ava"`, `, "packageManager": "`+c.named+`"`+withTools),
			"yarn.lock":    c.lock, ".yarnrc.yml": "nodeLinker: node-modules",
		}
		if got := files.Command(t, "node-fetch"); strings.Contains(got, "--immutable") != c.isLater {
			t.Errorf("with %q and the lock %q, the fetch is %q", c.named, c.lock, got)
		}
	}
}

func TestInstallScriptsRunIfAnyJobRunsThem(t *testing.T) {
	files := stacktest.Files{"package.json": npmWith(`"test": "ava"`, withTools), "package-lock.json": ""}
	const ignoring = "npm ci --ignore-scripts\nnpm test"
	for other, want := range map[string]bool{ignoring: true, "npm ci\nnpm test": false, "npm i ms\nnpm test": true} {
		got := files.WithCI(ignoring, other).Command(t, "node-fetch")
		if strings.Contains(got, "--ignore-scripts") != want {
			t.Errorf("beside %q, the fetch is %q", other, got)
		}
	}
}

func TestAnOldPnpmOfCIsHeedsNeitherTheManifestNorALaterLock(t *testing.T) {
	project := stacktest.Files{
		"package.json":   npmWith(`"test": "ava"`, `, "packageManager": "pnpm@9.1.0"`),
		"pnpm-lock.yaml": "lockfileVersion: '9.0'\n",
	}.WithCI("npm install -g pnpm@8\npnpm install\npnpm test").Project()
	project.Installed = func(program string) bool { return program != "pnpm" }
	stages := stacktest.Stages(t, project)
	for name, want := range map[string]string{"node-manager": "pnpm@8", "node-fetch": "--no-lockfile"} {
		if got := stages[name].Argv; got[len(got)-1] != want {
			t.Errorf("%s ends with %s, want %s", name, got[len(got)-1], want)
		}
	}
}

func TestPackagesThatCIAdds(t *testing.T) {
	files := stacktest.Files{"package.json": `{"scripts": {"test": "ava"}, "devDependencies": {"ava": "6"}}`}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"in every job": {
			Files:  files.WithCI("npm install\nnpm i --no-save ava react\nnpm test"),
			Stages: map[string]string{"node-test": ""},
		},
		"in one job": {
			Files:      files.WithCI("npm install react\nnpm test", "npm install\nnpm test"),
			Stages:     map[string]string{"node-test": ""},
			NotChecked: "its job's checks run without react, which package.json lacks",
		},
	})
	if got := files.WithCI("npm i ava react\nnpm test").Command(t, "node-fetch"); !strings.Contains(got, "/npm react") {
		t.Errorf("the install is %s", got)
	}
}
