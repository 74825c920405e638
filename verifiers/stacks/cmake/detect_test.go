package cmake_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/verify/verifiers/stacktest"
)

const cmakeTests = "project(a)\nenable_testing()\n"

func TestStages(t *testing.T) {
	stacktest.WantStages(t, map[string]stacktest.Case{
		"CMake with no tests": {
			Files: stacktest.Files{
				"CMakeLists.txt":   "project(a)\n# enable_testing()",
				"b/CMakeLists.txt": "project(b)",
			},
			Want: "cmake-build cmake-configure",
		},
		"CMake with an external project": {
			Files: stacktest.Files{"CMakeLists.txt": cmakeTests + "ExternalProject_Add(a URL https://a.example/a.tar)"},
			Want:  "cmake-build cmake-configure cmake-fetch cmake-test",
		},
		"CMake that downloads": {
			Files: stacktest.Files{"CMakeLists.txt": cmakeTests, "cmake/deps.cmake": "FetchContent_Declare(a)"},
			Want:  "cmake-build cmake-configure cmake-fetch cmake-test",
		},
	})
}

func TestCommands(t *testing.T) {
	for _, tc := range []struct {
		files stacktest.Files
		// The command of stage ends with want.
		stage, want string
	}{
		{
			stacktest.Files{"CMakeLists.txt": cmakeTests +
				"option(A_BUILD_TESTS \"\")\noption(A_SKIP_TESTS \"\")\noption(A_CUDA_TEST \"\")"},
			"cmake-configure", "verify -DA_BUILD_TESTS=ON",
		},
	} {
		if got := tc.files.Command(t, tc.stage); !strings.HasSuffix(got, tc.want) {
			t.Errorf("%s runs %q, want it to end with %q", tc.stage, got, tc.want)
		}
	}
}

func TestAFolderThatCIConfiguresAloneIsAProject(t *testing.T) {
	files := stacktest.Files{
		"CMakeLists.txt":      "project(a)",
		"test/CMakeLists.txt": "project(tests)",
		"test/test_a.c":       "",
	}
	const job = "cd test\n%s cmake -S . -B build\ncmake --build build\ncd build\n./tests"
	stages := files.WithCI(fmt.Sprintf(job, "")).Stages(t)
	if needs := stages["ci-test-tests:test:build"].Needs; !slices.Contains(needs, "cmake-build:test") {
		t.Errorf("the tests need %q", needs)
	}
	project := files.WithCI(fmt.Sprintf(job, "CC=missing")).Project()
	project.Installed = func(program string) bool { return program != "missing" }
	if _, runs := stacktest.Stages(t, project)["ci-test-tests:test:build"]; runs {
		t.Error("a program runs that nothing builds")
	}
}
