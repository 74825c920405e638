package snapshot

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkSnapshot sets our costs beside that of `git status`.
func BenchmarkSnapshot(b *testing.B) {
	for _, files := range []int{200, 50_000} {
		b.Run(fmt.Sprint(files, " files"), func(b *testing.B) {
			f := newFixture(b, "git init -q .")
			for i := range files {
				path := filepath.Join(f.dir, fmt.Sprintf("src/p%d/q%d/f%d.txt", i/1000, i/50, i))
				must(b, os.MkdirAll(filepath.Dir(path), 0o755))
				must(b, os.WriteFile(path, fmt.Appendln(nil, "file", i%500), 0o644))
			}
			// Git reads a file again until the index is a second younger.
			f.sh("sleep 1; git add .; git commit -qm files")
			r := f.open("")
			head := f.settled(r).Head
			run := func(name string, work func()) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						work()
					}
				})
			}
			run("git status", func() { f.sh("exec git status --porcelain") })
			run("new process", func() { f.snapshot(f.open("")).Digest() })
			run("again", func() { f.snapshot(r) })
			run("commit", func() { f.at(r, head) })
			run("new file", func() {
				must(b, os.WriteFile(r.content.abs("new"), nil, 0o644))
				f.snapshot(r)
				must(b, os.Remove(r.content.abs("new")))
			})
			run("first ever", func() {
				must(b, os.RemoveAll(f.state))
				f.snapshot(f.open(""))
			})
		})
	}
}

func BenchmarkIgnored(b *testing.B) {
	r := newFixture(b, committed).open("")
	var paths []string
	for i := range 100_000 {
		paths = append(paths, fmt.Sprintf("build/p%d/f%d.js", i/10, i))
	}
	for b.Loop() {
		_, err := r.Ignored(b.Context(), paths, nil)
		must(b, err)
	}
}
