package cmake_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

type stages = map[string]string

const presets = `{
  "configurePresets": [
    {"name": "base", "binaryDir": "${sourceDir}/out/${presetName}", "cacheVariables": {"A": true}},
    {"name": "dev", "inherits": "base"},
    {"name": "other", "inherits": ["dev", "other"], "cacheVariables": {"CMAKE_C_COMPILER": {"value": "missing-cc"}}}
  ],
  "buildPresets": [{"name": "b", "configurePreset": "dev", "targets": "docs"}],
  "testPresets": [{"name": "t", "configurePreset": "dev", "filter": {"exclude": {"label": "slow"}}}],
  "workflowPresets": [{"name": "w", "steps": [
    {"type": "configure", "name": "dev"}, {"type": "build", "name": "b"}, {"type": "test", "name": "t"}
  ]}]
}`

func TestClaims(t *testing.T) {
	project := stacktest.Files{"CMakeLists.txt": cmakeTests, "CMakePresets.json": presets}
	byPreset := stages{
		"cmake-configure": "-B out/dev --preset dev",
		"cmake-build":     "--target all docs",
		"cmake-test":      "-LE slow",
	}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"options": {
			Files: project.WithCI(
				"cmake -B out -DA=ON -D CMAKE_C_COMPILER_LAUNCHER=ccache\n" +
					"cmake --build out -j 2\nctest --test-dir out -E net",
			),
			Stages: stages{
				"cmake-configure": "-B out -DA=ON",
				"cmake-build":     "out --parallel 4",
				"cmake-test":      "-E net",
			},
		},
		"a second set-up keeps the options of the first": {
			Files: project.WithCI("cmake -B out -DA=ON\ncmake -B out -DB=ON\nctest --test-dir out"),
			Stages: stages{
				"cmake-configure": "-DA=ON", "cmake-build": "",
				"cmake-configure-2": "-DA=ON -DB=ON", "cmake-build-2": "", "cmake-test-2": "",
			},
		},
		"unless its folder was removed": {
			Files: project.WithCI("cmake -B out -DA=ON\nrm -rf out\ncmake -B out -DB=ON\nctest --test-dir out"),
			Stages: stages{
				"cmake-configure": "-DA=ON", "cmake-build": "",
				"cmake-configure-2": "verify2 -DB=ON", "cmake-build-2": "", "cmake-test-2": "",
			},
		},
		"tests with other variables, and an install": {
			Files:  project.WithCI("cmake -B b\nctest --test-dir b\nA=1 ctest --test-dir b\ncmake --install b"),
			Stages: stages{"cmake-configure": "", "cmake-build": "", "cmake-test": ""},
			NotChecked: "the tests run once, with the variables of .github/workflows/ci.yml:8; " +
				"it installs what was built",
		},
		"make in the build folder, and a second configuration": {
			Files: project.With("Makefile", "test:\n\ttrue").WithCI(
				"mkdir build\ncd build\ncmake ..\nmake -j 4\nmake test",
				"cmake -S . -B build -DA=OFF\ncmake --build build",
			),
			Stages: stages{
				"cmake-configure":   "-B build",
				"cmake-build":       "build --parallel 4",
				"cmake-test":        "build ctest --output-on-failure",
				"cmake-configure-2": "-B build-verify2 -DA=OFF",
				"cmake-build-2":     "build-verify2 --parallel 4",
			},
		},
		"a script that tries again, and a build of another folder": {
			Files: project.WithCI(
				"A=-DA=ON\ncmake -B b $A || (rm -rf b && cmake -B b $A)\ncmake --build b\ncmake -S user -B u",
			),
			Stages: stages{
				"cmake-configure":   "-B b -DA=ON",
				"cmake-build":       "b --parallel 4",
				"cmake-test":        "--output-on-failure",
				"ci-build-job-job0": "cmake --build b\ncmake -S user -B u",
			},
		},
		"a further configuration that needs a library": {
			Files:      project.WithCI("cmake -B a", "sudo apt install libmissing-dev\ncmake -B b -DTLS=ON"),
			Stages:     stages{"cmake-configure": "-B a", "cmake-build": "", "cmake-test": ""},
			NotChecked: "CI installs libmissing-dev for it, which this machine does not have",
		},
		"a fetched tool that needs a build which is elsewhere": {
			Files: project.WithCI("cmake -B b", "cmake -B b -DA=ON\nuvx gcovr-check@1.0 b"),
			Stages: stages{
				"cmake-configure": "", "cmake-build": "", "cmake-test": "",
				"cmake-configure-2": "", "cmake-build-2": "",
			},
			NotChecked: "it needs both its job's build and a tool that is fetched",
		},
		"a script that uses a build among the sources": {
			Files: project.With("run-tests.py", "").WithCI("cmake .\nmake\npython3 run-tests.py"),
			Stages: stages{
				"cmake-configure": "", "cmake-build": "", "cmake-test": "",
				"ci-test-job-job0": "cmake .\nmake\npython3 run-tests.py",
			},
		},
		"a program in a build folder that is not made": {
			Files: project.WithCI(
				"cmake -B b\ncmake --build b\nb/unit-tests",
				"CC=missing cmake -B c\nsh run-tests.sh c/unit",
			),
			Stages: stages{
				"cmake-configure":    "-B b",
				"cmake-build":        "b --parallel 4",
				"cmake-test":         "",
				"ci-test-unit-tests": "b/unit-tests",
			},
			NotChecked: "missing is not installed; it follows `cmake -B c`, which cannot run",
		},
		"one build folder set up twice": {
			Files: project.WithCI(
				"cmake -B b -DLINK=A\ncmake --build b\nctest --test-dir b -L unit\ncmake -B b -DLINK=B",
			),
			Stages: stages{
				"cmake-configure": "=A", "cmake-build": "", "cmake-test": "-L unit",
				"cmake-configure-2": "=B", "cmake-build-2": "", "cmake-test-2": "-L unit",
			},
		},
		"a build folder on CI's machine": {
			Files: project.WithCI("cmake -B ${{ runner.temp }}/b -DA=ON -DCMAKE_INSTALL_PREFIX=$RUNNER_TEMP/i\n" +
				"cd ${{ runner.temp }}/b\ncmake --build .\nctest -L unit"),
			Stages: stages{"cmake-configure": "-B build-verify -DA=ON", "cmake-build": "", "cmake-test": "-L unit"},
		},
		"CI that turns the tests off, and a project that it does not build": {
			Files: project.With("android/build.gradle", "").WithCI("cmake -B b -DA_TESTS=OFF\ncmake --build b"),
			Stages: stages{
				"cmake-configure":   "=OFF",
				"cmake-build":       "",
				"cmake-configure-2": "-B build-verify2",
				"cmake-build-2":     "",
				"cmake-test-2":      "",
			},
		},
		"presets": {
			Files:  project.WithCI("cmake --preset dev\ncmake --build --preset b\nctest --preset t"),
			Stages: byPreset,
		},
		"a workflow": {Files: project.WithCI("cmake --workflow --preset w"), Stages: byPreset},
		"compilers that are not here": {
			Files: project.WithCI(
				"CC=missing-cc cmake -B b -DA=ON -DCMAKE_C_FLAGS=-a\ncmake --build b",
				"cmake --preset other",
			),
			Stages: stages{
				"cmake-configure": "-B build/verify -DA=ON",
				"cmake-build":     "--parallel 4",
				"cmake-test":      "--output-on-failure",
			},
			NotChecked: "missing-cc is not installed",
		},
	})
}

func TestAConfigurationWaitsForNoOther(t *testing.T) {
	project := stacktest.Files{"CMakeLists.txt": cmakeTests}
	const (
		first  = "cmake -B a -DA=ON\ncmake --build a\nctest --test-dir a\n"
		second = "cmake -B b\ncmake --build b\nctest --test-dir b\n"
	)
	for name, files := range map[string]stacktest.Files{
		"two jobs": project.WithCI(first, second),
		"one job":  project.WithCI(first + second),
	} {
		t.Run(name, func(t *testing.T) {
			files.WantNeeds(t, stages{
				"cmake-configure": "", "cmake-build": "cmake-configure", "cmake-test": "cmake-build",
				"cmake-configure-2": "", "cmake-build-2": "cmake-configure-2", "cmake-test-2": "cmake-build-2",
			})
		})
	}
	t.Run("a script waits for the build of its own job", func(t *testing.T) {
		project.WithCI(first, second+"b/unit-tests").
			WantNeeds(t, stages{"ci-test-unit-tests": "cmake-configure-2 cmake-build-2"})
	})
	t.Run("unless it names the other's folder", func(t *testing.T) {
		project.WithCI(first+"cmake -B b -DTOOLS=a/bin").
			WantNeeds(t, stages{"cmake-build-2": "cmake-configure-2 cmake-configure cmake-build"})
	})
}

func TestATargetForAToolThatIsMissingIsNamed(t *testing.T) {
	project := stacktest.Files{"CMakeLists.txt": cmakeTests, "doc/Doxyfile.in": ""}
	const job = "cmake -B out\ncmake --build out\nctest --test-dir out\ncmake --build out --target "
	built := func(end string) stages { return stages{"cmake-configure": "", "cmake-build": end, "cmake-test": ""} }
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"with Doxygen": {Files: project.WithCI(job + "doc"), Stages: built("--target all doc")},
		"without it": {
			Files: project.WithCI(job + "doc"), Stages: built("--parallel 4"),
			Lacks: "doxygen", NotChecked: "doxygen is not installed",
		},
		"named after a package": {
			Files:  project.WithCI(job + "lint\nsudo apt install missing-lint\ncmake --build out -t missing-lint"),
			Stages: built("--target all lint"), NotChecked: "missing-lint is not installed",
		},
	})
}

func TestEachStageHasTheLineOfItsCommand(t *testing.T) {
	files := stacktest.Files{"CMakeLists.txt": cmakeTests}.
		WithCI("cmake -B out\ncmake --build out\nctest --test-dir out")
	for name, want := range map[string]int{"cmake-configure": 7, "cmake-build": 8, "cmake-test": 9} {
		if got := files.Stages(t)[name].Declared.Line; got != want {
			t.Errorf("%s is from line %d, want %d", name, got, want)
		}
	}
}
