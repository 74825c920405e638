package helper

import (
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
)

// surviveSignals catches them, since an ignored signal stays ignored in a child.
func surviveSignals(signals ...unix.Signal) {
	for _, s := range signals {
		signal.Notify(make(chan os.Signal, 1), s)
	}
}
