package makefile_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

type stages = map[string]string

func TestPlans(t *testing.T) {
	const makefile = "all: a\na: a.o\n\t$(CC) -o a a.o\ntest: a\n\t./a\n"
	program := stacktest.Files{"Makefile": makefile, "a.c": "", "docs/Makefile": "check:\n"}
	scripts := stacktest.Files{"Makefile": "X := 1\n.PHONY: check\ncheck:\n\tsh t.sh\n"}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"a program in C": {Files: program, Stages: stages{"make-build": "make", "make-test": "make test"}},
		"a folder that CI makes for the build": {
			Files:  program.WithCI("mkdir obj\nmake\nmake test"),
			Stages: stages{"ci-prepare-mkdir": "mkdir -p obj", "make-build": "make", "make-test": "make test"},
		},
		"a second build, after a clean": {
			Files: program.With("Makefile", makefile+"clean:\n\trm -f a *.o\n").WithCI("make\nmake clean\nmake C=-O3"),
			Stages: stages{
				"make-build": "make", "make-test": "make test", "ci-build-job-job0": "make\nmake clean\nmake C=-O3",
			},
		},
		"a second build, after the first is removed": {
			Files: program.WithCI("make\nrm a a.o\nmake C=-O3", "make\ngit clean -fdx\nmake C=-Os"),
			Stages: stages{
				"make-build": "make", "make-test": "make test",
				"ci-build-job-job0": "make\nrm a a.o\nmake C=-O3", "ci-build-job-job1": "git clean -fdx\nmake C=-Os",
			},
		},
		"scripts with tests": {Files: scripts, Stages: stages{"make-test": "make check"}},
		"a default target that starts what it built": {
			Files:  program.With("Makefile", "all:\n\t$(CC) -o probe a.c\n\t./probe\n").WithCI("make all"),
			Stages: stages{"make-build": "make all"},
		},
		"a default target that runs an unknown program": {
			Files:  program.With("Makefile", "all:\n\t$(CC) a.c\n\tpandoc a.md -t man > a.1\n").WithCI("make V=1"),
			Stages: stages{"make-build": "make V=1"},
		},
		"only documents":       {Files: stacktest.Files{"Makefile": "html:\n\tpandoc a.md\n"}, Stages: stages{}},
		"beside another stack": {Files: scripts.With("Cargo.toml", ""), Stages: stages{"cargo-test": ""}},
		"beside CMake": {
			Files:  program.With("CMakeLists.txt", "project(a)"),
			Stages: stages{"cmake-configure": "", "cmake-build": ""},
		},
		"the same tests of another job's build": {
			Files: program.WithCI("make\nmake test", "make ASAN=1\nmake test"),
			Stages: stages{
				"make-build": "make", "make-test": "make test", "ci-test-job-job1": "make ASAN=1\nmake test",
			},
		},
		"a target that starts the tests of the projects below": {
			Files:  stacktest.Files{"Makefile": "test:\n\tcd a && cargo test\n", "a/Cargo.toml": ""},
			Stages: stages{"cargo-test:a": ""},
		},
		"a target that needs Docker": {
			Files:  stacktest.Files{"Makefile": "test:\n\tdocker compose run api pytest\n", "a/Cargo.toml": ""},
			Stages: stages{"cargo-test:a": ""}, NotChecked: "it needs Docker",
		},
		"chosen by CI": {
			Files: program.With("CMakeLists.txt", "project(a)").
				WithCI("make -j4 V=1\nmake test V=1", "make CC=missing-cc", "make DEBUG=1"),
			Stages: stages{
				"make-build": "make V=1", "make-test": "make test V=1", "ci-build-job-job2": "make DEBUG=1",
			},
			NotChecked: "missing-cc is not installed",
		},
	})
}
