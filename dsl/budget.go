package dsl

import (
	"time"
)

// Budget bounds a whole run.
type Budget struct {
	Timeout time.Duration
	// Parallel is zero for the number of CPUs.
	Parallel int
	Attempts int
}

func defaultBudget() Budget { return Budget{Timeout: time.Hour, Attempts: 5} }

func budgetFields() fields[Budget] {
	return fields[Budget]{
		bind("timeout", durationType(), func(b *Budget) *time.Duration { return &b.Timeout },
			"how long the whole run may take"),
		bind("parallel", numberType(atLeast(1)), func(b *Budget) *int { return &b.Parallel },
			"how many stages run at a time").ifAbsent("the number of CPUs"),
		bind("attempts", numberType(atLeast(1)), func(b *Budget) *int { return &b.Attempts },
			"how many failed verifications end a repair loop"),
	}
}

func budgetBlock() *Block {
	return &Block{
		Type: "budget", Once: true, Meaning: "bounds on a whole run",
		Attributes: budgetFields().describe(defaultBudget()),
	}
}

func decodeBudgetBlock(b body) Budget {
	budget := defaultBudget()
	budgetFields().decode(b, &budget)
	return budget
}
