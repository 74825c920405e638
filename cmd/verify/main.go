// Command verify runs a project's checks in a sandbox, and says what is wrong and where.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"example.com/verify/dsl"
)

// stopGrace is enough to end the commands, with KILL if need be, and to write the report.
const stopGrace = 3 * time.Second

func main() {
	tuneRuntime()
	// A closed pipe must be an error that we report, and not a sudden end.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	stops := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // to catch it would undo nohup
		stops = append(stops, syscall.SIGHUP)
	}
	ctx, _ := signal.NotifyContext(context.Background(), stops...)
	context.AfterFunc(ctx, func() { exitAtSecondSignal(stops) })
	c := &cli{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, env: os.Environ()}
	hideVariables(dsl.CacheKeyVariable, dsl.CacheTokenVariable)
	os.Exit(int(c.execute(ctx, os.Args[1:])))
}

// exitAtSecondSignal ends the process at a second signal. It waits for stopGrace first,
// since wrappers such as timeout and npm deliver one signal twice.
func exitAtSecondSignal(signals []os.Signal) {
	next := make(chan os.Signal, 1)
	signal.Notify(next, signals...)
	time.Sleep(stopGrace)
	<-next
	os.Exit(int(statusCancelled))
}
