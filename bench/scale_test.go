//go:build linux

package bench

import (
	"fmt"
	"testing"
)

// raceAtScale runs verify on a project of a size, beside one of a tenth of that.
func raceAtScale(size int, line string, project func(size int) field) {
	tenth := project(size / 10).commit().command(line)
	tenth.name = "tenth"
	race(project(size).commit().command(line), tenth)
}

func BenchmarkScale500000Files(b *testing.B) {
	raceAtScale(500_000, "verify run", func(size int) field { return newField(b, size).withStages(10) })
}

func BenchmarkScale1000Stages(b *testing.B) {
	raceAtScale(1000, "verify run --no-cache", func(size int) field { return newField(b, 200).withStages(size) })
}

func BenchmarkScale1GBLog(b *testing.B) {
	raceAtScale(1e9, "verify run --no-cache", func(size int) field { return newField(b, 0).withPassingLog(size) })
}

func BenchmarkScale100000Problems(b *testing.B) {
	raceAtScale(100_000, "verify run --no-cache --format json --output sarif=sarif.log", func(size int) field {
		f := newField(b, 0)
		for i := range size / 100 {
			declaration := func(line int) string { return fmt.Sprintf("  List items%d;\n", line) }
			f.writeParts(fmt.Sprintf("src/C%d.java", i), 100, declaration)
		}
		return f.withLog(size, func(i int) string {
			return fmt.Sprintf("[WARNING] src/C%d.java:[%d,3] found raw type: java.util.List\n", i/100, i%100+1)
		})
	})
}
