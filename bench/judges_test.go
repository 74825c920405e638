//go:build linux

package bench

import (
	"fmt"
	"testing"
)

// Both sides edit the code and one of twenty files of tests before each round. Each file takes 0.4 s.
// The base's result is stored.
func BenchmarkOneEditedTestFileExample(b *testing.B) {
	project := func() field {
		f := newField(b, 0)
		for i := range 20 {
			f.write(fmt.Sprintf("test_%02d.py", i),
				"import time\n\nimport shop\n\n\ndef test_total():\n    time.sleep(0.4)\n    assert shop.TOTAL == 1\n")
		}
		f.write("shop.py", "TOTAL = 1\n")
		f.write("verify.hcl", fmt.Sprintf(`stage "test" { command = [%q, "-v"] }`, f.command("pytest").argv[0]))
		f.write(".gitignore", "__pycache__\n.pytest_cache\n")
		return f.commit()
	}
	const edit = "echo '# edited' | tee -a shop.py test_07.py"
	plain := project().command("verify run").after(edit).named("plain")
	race(project().command("verify run --base HEAD").after(edit), plain)
}
