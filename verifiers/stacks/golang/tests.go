package golang

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/verify/internal/testtool"
	"example.com/verify/result"
	"example.com/verify/verifiers/kit"
)

const (
	// buildFlags choose the files of a package, so go list needs them too.
	buildFlags = "-tags -race -msan -asan -mod"
	// packageFlags mean the same for a package whichever others are tested with it.
	packageFlags = buildFlags + ` -json -v -count -timeout -short -parallel -p -cpu -run -skip -shuffle -failfast -vet
		-cover -covermode -coverprofile -ldflags -gcflags -trimpath -fullpath -buildvcs`
)

func testTool() testtool.Tool {
	return testtool.Tool{
		Group:      topLevelTest,
		Only:       onlyTests,
		Startup:    300 * time.Millisecond,
		Split:      split,
		Overlooked: overlookedHeaders,
	}
}

// testArgs returns the arguments of a go test command whose packages can be tested apart.
func testArgs(argv []string) (kit.Args, bool) {
	if len(argv) < 2 || path.Base(argv[0]) != "go" || argv[1] != "test" {
		return kit.Args{}, false
	}
	args := parseArgs(argv[2:])
	namesFile := slices.ContainsFunc(args.Operands(), func(operand string) bool { return path.Ext(operand) == ".go" })
	return args, len(args.Operands()) > 0 && !namesFile && len(args.Options().Without(packageFlags).Words()) == 0
}

// topLevelTest returns a test's package and function, as in "example.com/shop/cart:TestTotal".
func topLevelTest(t result.TestCase) string {
	function, _, _ := strings.Cut(t.Name, "/")
	if t.Class == "" || !token.IsIdentifier(function) {
		return ""
	}
	return t.Class + ":" + function
}

func onlyTests(argv []string, _ string, tests []string) []string {
	args, ok := testArgs(argv)
	if !ok {
		return nil
	}
	var packages, functions []string
	for _, test := range tests {
		name, function, _ := strings.Cut(test, ":")
		packages, functions = kit.Union(packages, []string{name}), append(functions, function)
	}
	// The command's own -run may choose subtests too, and the tests are among those that it chose.
	_, subtests, hasSubtests := strings.Cut(args.Value("-run"), "/")
	pattern := "^(" + strings.Join(functions, "|") + ")$"
	if hasSubtests {
		pattern += "/" + subtests
	}
	return slices.Concat(argv[:2], args.Options().Without("-run").Words(), []string{"-run", pattern}, packages)
}

func split(argv []string) *testtool.Split {
	args, ok := testArgs(argv)
	if !ok || !args.Has("-json") {
		return nil
	}
	fields := "-json=ImportPath,Dir,Standard,DepOnly,ForTest,Module,DefaultGODEBUG,Imports," + fileFields
	// With -buildvcs it would run git status, and so depend on every file.
	list := []string{argv[0], "list", "-test", "-deps", "-buildvcs=false", fields}
	return &testtool.Split{
		List:     slices.Concat(list, args.Only(buildFlags).Words(), args.Operands()),
		Parts:    readPackages,
		Only:     func(packages []string) []string { return slices.Concat(argv[:2], args.Options().Words(), packages) },
		Programs: "*.test",
		Sources:  ".go",
		Passed:   passedPackages,
	}
}

const fileFields = "GoFiles,CgoFiles,SFiles,SysoFiles,EmbedFiles,TestEmbedFiles,XTestEmbedFiles"

// A listed is a package as go list prints it. With -test, there is also "P.test" for the test
// program of P, and "Q [P.test]" for a package that is compiled anew for that.
type listed struct {
	ImportPath, Dir, ForTest, DefaultGODEBUG string
	Standard, DepOnly                        bool
	Module                                   *listedModule
	Imports                                  []string

	GoFiles, CgoFiles, SFiles, SysoFiles, EmbedFiles, TestEmbedFiles, XTestEmbedFiles []string
}

type listedModule struct {
	Sum     string
	Replace *listedModule
}

// sum returns the checksum of a downloaded module, or "".
func (m *listedModule) sum() string {
	switch {
	case m == nil:
		return ""
	case m.Replace != nil:
		return m.Replace.Sum
	}
	return m.Sum
}

func readPackages(stdout io.Reader) ([]testtool.Part, error) {
	var all []*listed
	byPath := map[string]*listed{}
	for decoder := json.NewDecoder(stdout); ; {
		p := new(listed)
		if err := decoder.Decode(p); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("read the output of go list: %w", err)
		}
		all, byPath[p.ImportPath] = append(all, p), p
	}
	var parts []testtool.Part
	for _, p := range all {
		if !p.DepOnly && p.ForTest == "" && !isTestProgram(p, byPath) {
			parts = append(parts, partOf(p, byPath))
		}
	}
	return parts, nil
}

func isTestProgram(p *listed, byPath map[string]*listed) bool {
	tested, ok := strings.CutSuffix(p.ImportPath, ".test")
	return ok && byPath[tested] != nil && byPath[tested].Dir == p.Dir
}

// partOf gathers all that a package's tests are compiled from.
func partOf(root *listed, byPath map[string]*listed) testtool.Part {
	part := testtool.Part{Name: root.ImportPath, Dir: root.Dir}
	var id strings.Builder
	queue, seen := []string{root.ImportPath}, map[string]bool{}
	if program := byPath[root.ImportPath+".test"]; program != nil && isTestProgram(program, byPath) {
		queue = append(queue, program.Imports...)
		id.WriteString(program.DefaultGODEBUG)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		p := byPath[queue[0]]
		if queue[0] == "C" || seen[queue[0]] || p != nil && p.Standard {
			continue
		}
		seen[queue[0]] = true
		isDownloaded := p != nil && p.Module.sum() != "" && strings.Contains(p.Dir, "@")
		switch {
		// C and assembly may include any file.
		case p == nil, !isDownloaded && len(p.CgoFiles)+len(p.SFiles) > 0:
			return part
		case isDownloaded:
			fmt.Fprintln(&id, p.ImportPath, p.Module.sum())
		default:
			names := slices.Concat(p.GoFiles, p.SysoFiles, p.EmbedFiles)
			if p == root {
				names = slices.Concat(names, p.TestEmbedFiles, p.XTestEmbedFiles)
			}
			fmt.Fprintf(&id, "%s %q\n", p.ImportPath, names)
			for _, name := range names {
				part.Files = append(part.Files, filepath.Join(p.Dir, name))
			}
		}
		queue = append(queue, p.Imports...)
	}
	part.ID = id.String()
	return part
}

// passedPackages reads the events of go test -json. A package with no tests is skipped, once it has been built.
func passedPackages(stdout io.Reader) []string {
	var passed []string
	lines := bufio.NewScanner(stdout)
	for lines.Buffer(nil, 1<<20); lines.Scan(); {
		line := lines.Text()
		if strings.Contains(line, `"Action":"pass"`) || strings.Contains(line, `"Action":"skip"`) {
			var event struct{ Action, Package, Test string }
			err := json.Unmarshal([]byte(line), &event)
			if err == nil && event.Test == "" && kit.IsAmong("pass skip", event.Action) {
				passed = append(passed, event.Package)
			}
		}
	}
	return passed
}
