package dsl

import "sync"

// Limits bound a command's whole process tree. Sizes are in bytes.
type Limits struct {
	// Memory is zero for half the machine's, and CPUs zero for all.
	Memory, Disk, Output, Egress int64
	Processes, CPUs              int
	// ChangedFiles and ChangedLines are nil for no bound.
	ChangedFiles, ChangedLines *int
}

func baseLimits() Limits {
	return Limits{Processes: 1024, Disk: 10 << 30, Output: 64 << 20, Egress: 2 << 30}
}

var limitsFields = sync.OnceValue(func() fields[Limits] {
	return fields[Limits]{
		bind("memory", sizeType(), func(l *Limits) *int64 { return &l.Memory },
			"the memory that it may use").ifAbsent("half the machine's"),
		bind("processes", numberType(atLeast(1)), func(l *Limits) *int { return &l.Processes },
			"how many processes it may have"),
		bind("cpus", numberType(atLeast(1)), func(l *Limits) *int { return &l.CPUs },
			"how many CPUs it may use").ifAbsent("all"),
		bind("disk", sizeType(), func(l *Limits) *int64 { return &l.Disk },
			"how much it may write"),
		bind("output", sizeType(), func(l *Limits) *int64 { return &l.Output },
			"how much it may print"),
		bind("egress", sizeType(), func(l *Limits) *int64 { return &l.Egress },
			"how much traffic it may pass through the proxy"),
		bind("changed_files", boundType(), func(l *Limits) **int { return &l.ChangedFiles },
			"the most changed files that are kept").ifAbsent("no bound"),
		bind("changed_lines", boundType(), func(l *Limits) **int { return &l.ChangedLines },
			"the most changed lines that are kept").ifAbsent("no bound"),
	}
})

func limitsBlock() *Block {
	return &Block{
		Type: "limits", Once: true, Meaning: "bounds on the command's whole tree of processes",
		Attributes: limitsFields().describe(baseLimits()),
	}
}
