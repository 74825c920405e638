//go:build linux

package bench

import (
	"fmt"
	"testing"
)

// pytestProject has no HCL, and twenty modules whose tests take 0.4 s each.
func pytestProject(b *testing.B) field {
	const test = "import time\n\nimport shop%02d as shop\n\n\n" +
		"def test_total():\n    time.sleep(0.4)\n    assert shop.TOTAL == 1\n"
	f := newField(b, 0)
	for i := range 20 {
		f.write(fmt.Sprintf("shop%02d.py", i), "TOTAL = 1\n")
		f.write(fmt.Sprintf("tests/test_shop%02d.py", i), fmt.Sprintf(test, i))
	}
	f.write("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = [\".\"]\n")
	f.write("README.md", "# Shop\n")
	f.write(".gitignore", "__pycache__\n.pytest_cache\n")
	return f.commit()
}

func BenchmarkEditProse(b *testing.B) {
	const edit = "echo more >> README.md"
	f := pytestProject(b)
	race(f.command("verify run").after(edit), f.command("pytest").after(edit))
}

// The edit breaks the last test but one. Before each, verify has seen the project pass.
func BenchmarkEditThatBreaksALateTest(b *testing.B) {
	const edit = `echo "TOTAL = $(date +%s%N)" > shop18.py`
	f := pytestProject(b)
	pass := "echo TOTAL = 1 > shop18.py; " + f.verify + " run --no-cache; "
	race(f.script("verify", f.verify+" run --fail-fast; test $? = 1").after(pass+edit),
		f.script("pytest", "pytest -x; test $? = 1").after(edit))
}

// Each of the twelve packages has a test of half a second. By hand, the preset's go vet is run too, or is not.
func BenchmarkEditOneGoPackage(b *testing.B) {
	const test = "package p\n\nimport (\n\t\"testing\"\n\t\"time\"\n)\n\n" +
		"func TestVersion(t *testing.T) {\n\ttime.Sleep(time.Second / 2)\n\tif Version == 0 {\n\t\tt.Fail()\n\t}\n}\n"
	const edit = `printf 'package p\n\nvar Version = %s\n' $(date +%s%N) > p07/p.go`
	project := func() field {
		f := newField(b, 0)
		f.write("go.mod", "module example.com/shop\n\ngo 1.22\n")
		for i := range 12 {
			f.write(fmt.Sprintf("p%02d/p.go", i), "package p\n\nvar Version = 1\n")
			f.write(fmt.Sprintf("p%02d/p_test.go", i), test)
		}
		return f.commit()
	}
	byHand := project()
	race(project().command("verify run").after(edit), byHand.command("go test ./...").after(edit),
		byHand.script("with-vet", "go test ./... && go vet ./...").after(edit))
}
