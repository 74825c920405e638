package agentcmds

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/verify/result"
)

// A riskClass lists the commands of one risk: programs, and some with a subcommand.
type riskClass struct {
	risk              result.Risk
	meaning, commands string
}

// riskClasses go from the least risk to the greatest. An unlisted program is a script.
func riskClasses() []riskClass {
	return []riskClass{
		{result.RiskRead, "it only reads the project", `
			ls cat head tail wc find stat du df diff cmp rg grep egrep tree file pwd echo printf true false test
			[ cd exit sleep date sort uniq cut tr nl jq basename dirname realpath which git:status git:diff
			git:log git:show git:blame git:ls-files git:grep git:rev-parse git:describe git:shortlog git:ls-tree`},
		{result.RiskBuild, "it builds or tests the project, and so runs its code", `
			mvn mvnw gradle gradlew javac tsc pytest mypy gcc g++ cc clang cmake ctest ninja go:build go:test
			go:vet go:list cargo:build cargo:test cargo:check cargo:clippy dotnet:build dotnet:test ruff:check`},
		{result.RiskFormat, "it rewrites the project's files", `
			gofmt goimports prettier black isort rustfmt clang-format go:fmt cargo:fmt ruff:format`},
		{result.RiskInstall, "it installs packages, which can run their authors' code", `
			apt apt-get brew npm:install npm:i npm:ci npm:add npm:update pnpm:install pnpm:add yarn:install
			yarn:add pip:install uv:add uv:sync uv:pip poetry:install poetry:add gem:install bundle:install
			go:get go:install go:mod cargo:install cargo:add cargo:fetch`},
		{result.RiskScript, "it runs a script, which can do anything that its sandbox allows", ""},
		{result.RiskNetwork, "it talks to other machines", `
			curl wget ssh scp sftp rsync nc ncat netcat socat telnet ftp ping dig gh kubectl aws gcloud git:push
			git:pull git:fetch git:clone git:ls-remote npm:publish pnpm:publish yarn:publish cargo:publish
			mvn:deploy mvnw:deploy`},
		{result.RiskDestructive, "it deletes or overwrites things", `
			rm rmdir unlink shred dd mkfs truncate kill killall pkill find:-delete git:reset git:clean
			git:restore git:checkout git:rebase git:rm git:filter-branch git:-D git:--force git:--hard`},
		{result.RiskPrivileged, "it takes another user's or the system's powers", `
			sudo sudoedit su doas pkexec runuser runas mount umount chroot nsenter insmod modprobe systemctl
			shutdown reboot`},
	}
}

const (
	// wrappers start the program that their arguments name.
	wrappers     = "env nice nohup time timeout xargs command exec stdbuf setsid ionice busybox"
	shells       = "sh bash dash zsh ksh ash"
	interpreters = shells + " fish pwsh powershell cmd python pypy node nodejs deno bun" +
		" perl ruby php lua awk gawk mawk sed tclsh rscript jshell osascript npx"
)

func isOneOf(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

func rank(risk result.Risk) int {
	return slices.IndexFunc(riskClasses(), func(c riskClass) bool { return c.risk == risk })
}

func higherRisk(a, b result.Risk) result.Risk {
	if rank(b) > rank(a) {
		return b
	}
	return a
}

// programName drops a program's folder, letter case, extension and version: Python3.12.exe is python.
func programName(arg string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(arg, `\`, "/")))
	if extension := path.Ext(name); isOneOf(".exe .cmd .bat", extension) || strings.HasPrefix(name, "mkfs.") {
		name = strings.TrimSuffix(name, extension)
	}
	return strings.TrimRight(name, "0123456789.")
}

// listedRisk returns the greatest risk that the classes give a call, or "".
func listedRisk(argv []string) (risk result.Risk) {
	program := programName(argv[0])
	// Options may hide which word is the subcommand. So only the first can show
	// that a call is less than a script, and any can show that it is more.
	among := argv[1:min(2, len(argv))]
	for _, class := range riskClasses() {
		if class.risk == result.RiskScript {
			among = argv[1:]
		}
		for command := range strings.FieldsSeq(class.commands) {
			name, sub, _ := strings.Cut(command, ":")
			if name == program && (sub == "" || slices.Contains(among, sub)) {
				risk = class.risk
			}
		}
	}
	return risk
}

// inferRisk judges a command by its program, and by those that it starts.
func inferRisk(argv []string) result.Risk {
	risk := ownRisk(argv)
	program := programName(argv[0])
	executes := func(arg string) bool { return isOneOf("-exec -execdir -ok -okdir", arg) }
	if isOneOf(wrappers, program) || program == "find" && slices.ContainsFunc(argv, executes) {
		// Its options are not known to us, so any later word may be the program.
		for i := 1; i < len(argv); i++ {
			risk = higherRisk(risk, ownRisk(argv[i:min(len(argv), i+lookAhead)]))
		}
	}
	return risk
}

// lookAhead is how many words of a wrapped program are read.
const lookAhead = 8

func ownRisk(argv []string) result.Risk {
	if script, ok := shellScript(argv); ok {
		risk := result.RiskRead
		calls, _ := callsOf(script)
		for _, call := range calls {
			risk = higherRisk(risk, inferRisk(call))
		}
		return risk
	}
	if programName(argv[0]) == "python" && len(argv) > 2 && argv[1] == "-m" {
		argv = argv[2:]
	}
	risk := listedRisk(argv)
	isProjectFile := path.Base(argv[0]) != argv[0] && !path.IsAbs(argv[0]) // as ./ls is
	if risk == "" || risk == result.RiskRead && isProjectFile {
		return result.RiskScript
	}
	return risk
}

// shellScript returns the STRING of sh -c STRING.
func shellScript(argv []string) (string, bool) {
	if !isOneOf(shells, programName(argv[0])) {
		return "", false
	}
	i := slices.IndexFunc(argv, func(arg string) bool { return isShortOption(arg) && strings.Contains(arg, "c") })
	for ; i > 0 && i < len(argv); i++ {
		if !strings.HasPrefix(argv[i], "-") {
			return argv[i], true
		}
	}
	return "", false
}

func isShortOption(arg string) bool {
	return len(arg) >= 2 && len(arg) <= 5 && arg[0] == '-' && arg[1] != '-'
}

// callsOf lists the commands of a shell script. dynamic means that it also runs
// one that it does not spell out.
func callsOf(script string) (calls [][]string, dynamic bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return [][]string{{""}}, true
	}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		argv := make([]string, len(call.Args))
		for i, arg := range call.Args {
			w, _ := readWord(arg) // a variable reads as empty
			argv[i] = w.text
		}
		inner := unwrap(argv)
		dynamic = dynamic || len(inner) == 0 || inner[0] == "" || inner[0] == "eval" || hasVariableCode(inner)
		calls = append(calls, argv)
	}
	return calls, dynamic
}

// unwrap drops the wrappers before a program, with their options, numbers and variables.
func unwrap(argv []string) []string {
	for i, arg := range argv {
		isSetting := i > 0 && arg != "" && (strings.ContainsAny(arg[:1], "-0123456789") || strings.Contains(arg, "="))
		if !isSetting && !isOneOf(wrappers, programName(arg)) {
			return argv[i:]
		}
	}
	return nil
}
