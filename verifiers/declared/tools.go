package declared

import (
	"slices"
	"strings"
)

// The tables here list commands by their first words, joined with "+".
const (
	printers = `echo printf ls cat pwd env printenv which type command whoami id uname date sleep true : set shopt
		export unset alias hash df du free nproc lscpu tree head tail wc sort uniq cut tr tee basename dirname realpath
		readlink file stat ulimit umask wait kill trap exit return local read shift break continue cd pushd popd
		source . eval deactivate find xargs awk jq sed seq expr tput mktemp ldd sysctl locale getconf ccache sccache git
		pkg-config+--cflags pkg-config+--libs man size nm cmake+-E+echo cmake+-E+rm cmake+-E+remove_directory
		codecov coveralls goveralls coverage+erase coverage+debug gcov
		go+mod+why go+mod+graph go+tool+nm go+tool+covdata
		go+env go+list go+tool+cover go+clean cargo+clean cargo+tree cargo+metadata pip+list pip+freeze
		pip+show pip+cache uv+pip+list uv+pip+freeze uv+cache uv+tree npm+ls npm+list npm+config npm+cache yarn+config
		yarn+cache pnpm+config pnpm+store poetry+config poetry+env poetry+show bundle+config composer+config
		mysqladmin+ping pg_isready redis-cli+ping
		composer+show pipenv+graph envinfo husky docker+ps docker+logs docker+images ` + coverageReporters
	installers = `sudo apt apt-get apk yum dnf brew choco snap dpkg pacman curl wget rustup corepack nvm pyenv sdk conda
		mamba micromamba mise asdf pip pipx gem pecl ensurepip venv virtualenv uv+sync uv+pip uv+venv uv+python uv+tool
		uv+add uv+export uv+lock poetry+install poetry+sync poetry+self poetry+add poetry+lock poetry+export
		pipenv+install pipenv+sync pdm+install pdm+sync rye+sync npm+ci npm+install npm+i npm+clean-install npm+update
		npm+rebuild npm+link yarn+install yarn+add yarn+set pnpm+install pnpm+i pnpm+add pnpm+fetch bun+install bun+i
		bun+ci bun+add go+get go+install go+mod+download go+mod+tidy go+mod+vendor cargo+install cargo+binstall
		go+work cargo+generate-lockfile cargo+miri+setup cargo+fetch cargo+update goenv
		bundle+install bundle+update composer+install composer+update composer+require
		composer+global composer+remove composer+self-update playwright+install playwright+install-deps cypress+install
		git+clone git+fetch git+submodule git+lfs git+pull docker+pull docker+compose+up docker+compose+down
		docker-compose+up docker-compose+down ssh-add ssh-agent ssh-keyscan ssh-keygen gpg dpkg-reconfigure locale-gen
		useradd adduser groupadd usermod chown chgrp createdb createuser mount modprobe ldconfig update-alternatives
		add-apt-repository maturin+develop
		nx-cloud tmux service systemctl mix+deps.get dotnet+restore pre-commit+install pre-commit+uninstall
		pnpm+link yarn+link bun+link pip-sync piptools+sync
		patch-package lerna+bootstrap pnpm+ci puppeteer+browsers pm2 pdm+use pdm+venv pdm+config hatch+env+create
		vp+install vp+i vp+config pre-commit+install-hooks prek+prepare-hooks pg_ctl pg_ctlcluster redis-server`
	publishers = `npm+publish yarn+publish yarn+npm+publish pnpm+publish bun+publish cargo+publish cargo+release
		twine+upload uv+publish poetry+publish hatch+publish pdm+publish flit+publish gem+push docker+push docker+login
		git+push git+commit git+tag gh glab goreleaser semantic-release release-it changeset+publish changeset+version
		lerna+publish pkg-pr-new np aws gcloud gsutil az kubectl helm+push helm+install helm+upgrade terraform+apply
		terraform+destroy tofu+apply pulumi ansible-playbook serverless sls cdk+deploy vercel netlify wrangler firebase
		flyctl fly heroku surge gh-pages mkdocs+gh-deploy mike ssh scp sftp rsync lftp cap kamal chromatic
		sonar-scanner dist+build dist+host dist+print-upload-files-from-manifest
		cargo+dist+build cargo+dist+host cargo+dist+print-upload-files-from-manifest`
	// fileTools only make, move, pack or remove files, and so are never the generator that a comparison is there for.
	fileTools    = `mkdir cp cpy shx touch ln ranlib cmake+-E+make_directory coverage+combine ` + fileRemovers
	fileRemovers = `rm mv rimraf del-cli shx+rm shx+mv chmod install strip tar jar zip unzip 7z git+clean
		gzip gunzip xz unxz bzip2 bunzip2`
	preparers = fileTools + ` go+generate prisma+generate svelte-kit+sync nuxi+prepare nuxt+prepare next+typegen
		astro+sync protoc buf+generate pybabel+compile react-router+typegen mockery mockgen moq counterfeiter stringer
		enumer wire templ+generate sqlc+generate swag+init gqlgen oapi-codegen goyacc`
	testers = `pytest unittest nose2 trial twisted.trial doctest jest vitest mocha ava tap tape uvu jasmine borp c8 nyc
		rspec cucumber phpunit pest paratest ctest bats prove ginkgo gotestsum cargo+nextest cargo+llvm-cov
		cargo+tarpaulin xdoctest green ward behave nosetests stestr cargo+hack+test cargo+hack+nextest cargo+insta`
	typeCheckers = `mypy pyright basedpyright ty pyrefly tsc tsgo vue-tsc svelte-check tsd tstyche flow astro+check
		phpstan psalm srb steep pytype zuban mypy.stubtest stubtest`
	linters = `ruff flake8 pylint pyflakes pycodestyle pydocstyle bandit vulture codespell typos yamllint eslint oxlint
		biome xo standard neostandard stylelint knip publint cspell markdownlint markdownlint-cli2 go+vet golangci-lint
		staticcheck revive cargo+clippy shellcheck actionlint hadolint rubocop standardrb phpcs cppcheck clang-tidy
		cargo+machete cargo+shear cargo+sort cargo+hack+clippy gosec errcheck ineffassign misspell gocritic gocyclo
		sherif manypkg syncpack depcheck rumdl editorconfig-checker cmake-lint check-jsonschema
		madge depcruise ls-lint secretlint textlint htmlhint html-validate size-limit type-coverage installed-check
		attw jshint prospector interrogate pydoclint djlint vermin xenon refurb slotscheck
		node+--check node+-c php+-l bash+-n sh+-n ruby+-c perl+-c compileall py_compile json.tool xmllint
		go+fix+-diff yarn+constraints rector parallel-lint pyroma darglint complexipy fawltydeps pymarkdown
		golint deadcode modernize nilaway unparam sqlc+diff sqlc+vet addlicense+-check yamlfmt+-lint
		lit-analyzer alex remark api-extractor license-checker
		cpplint doc8 rstcheck sphinx-lint sphinxlint rst-lint deptry zizmor composer+validate`
	formatters = `black isort yapf ruff+format prettier dprint oxfmt biome+format gofmt gofumpt goimports go+fmt
		cargo+fmt rustfmt clang-format shfmt php-cs-fixer pint vp+fmt`
	// otherCheckers have the role of their step or task, if its name gives one.
	otherCheckers = `pip-missing-reqs pip-extra-reqs pip-licenses dodgy eradicate vale jscpd ts-prune ts-unused-exports
		unimported dpdm bundlesize markuplint htmllint glint gocognit goconst dupl betteralign fieldalignment shadow
		gci+diff ufmt+diff usort+diff tflint luacheck checkbashisms bashate flawfinder checkmake cargo+xtask+ci`
	autotools = `autoreconf aclocal autoheader automake autoconf libtoolize ./configure ../configure ./autogen.sh`
	builders  = autotools + ` cc gcc g++ c++ clang clang++ ar ld javac cmake ninja meson make
		go+build cargo+build cargo+check cargo+doc mvn gradle tsup tsdown unbuild rollup webpack esbuild babel swc
		gem+build npm+pack cargo+hack cargo+package cargo+rustdoc parcel microbundle ` + manualBuilders
	manualBuilders = `sphinx-build sphinx mkdocs typedoc api-documenter`
	assertions     = `test [ grep egrep diff cmp false git+grep coverage+report nyc+check-coverage c8+check-coverage
		mise+run git+apply+--check`

	needNetwork = `npm+audit yarn+audit yarn+npm+audit pnpm+audit bun+audit composer+audit cargo+audit cargo+deny
		cargo+semver-checks pip-audit safety govulncheck bundle-audit bundler-audit bundle+audit lychee
		markdown-link-check snyk trivy twine+check check-manifest check-wheel-contents pydistcheck
		pip+wheel maturin+build cibuildwheel uv+lock+--check uv+lock+--locked poetry+lock+--check
		pdm+lock+--check pre-commit+try-repo
		hatch+fmt hatch+check audit-ci semgrep expo-doctor osv-scanner
		pip-compile uv+sync+--check conda+build conda+mambabuild brew+audit brew+test brew+test-bot brew+style
		linkchecker linkinator pnpm+dedupe npm+dedupe yarn+dedupe ` + pythonPackagers
	pythonPackagers = `build pyproject-build uv+build poetry+build hatch+build pdm+build flit+build`
	needBrowser     = `playwright cypress karma wdio web-test-runner wtr testcafe start-server-and-test testem
		ember+test ember+exam`
	// gitExtensions are programs of their own, which git starts by name.
	gitExtensions = `cliff secrets sizer absorb clang-format`
	needDocker    = `docker docker-compose podman molecule`
	needCommits   = `diff-cover diff-quality towncrier+check cz+check griffe+check commitlint gitlint committed
		beachball+check lint-staged pretty-quick changeset+status yarn+version+check buf+breaking gorelease go-apidiff
		git+fsck git+lfs+fsck git+verify-commit git+verify-tag git+merge-base+--is-ancestor`
)

// longestEntry is the most words that an entry of a table has.
const longestEntry = 3

// matchLength returns how many leading words of a command a table lists, or 0.
func matchLength(table string, tool []string) int {
	if len(tool) == 0 || !strings.Contains(table, tool[0]) {
		return 0
	}
	for n := min(longestEntry, len(tool)); n > 0; n-- {
		if isAmong(table, strings.Join(tool[:n], "+")) {
			return n
		}
	}
	return 0
}

func hasAny(args []string, words string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return isAmong(words, name)
	})
}
