package textfile

import "testing"

func TestIsDiagnostic(t *testing.T) {
	for want, lines := range map[bool][]string{
		true: {
			"a.c:3:5: no", " --> src/lib.rs:3:5", "a.cs(3,1): no", `  File "a.py", line 3`, "error[E0425]: no",
			"TypeError: no", "error TS5023: no", "[WARNING] no", "--- FAIL: TestA", "not ok 1 - adds",
		},
		false: {
			"", "Downloading: 45% (3/9)", "1.5(3) MB/s 00:01",
			"[3/9] Building error.o", "0 errors: 12 done", "⠙ not yet",
		},
	} {
		for _, line := range lines {
			if IsDiagnostic([]byte(line)) != want {
				t.Errorf("%q: want %t", line, want)
			}
		}
	}
}
