// Command crawl crawls websites: it lists, checks, extracts from, mirrors and archives them.
// Run "crawl --help" for its flags.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

func main() { os.Exit(runProcess()) }

func runProcess() int {
	putOffFirstCollection()
	ctx, interrupt := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		interrupt()
		<-signals
		os.Exit(exitInterrupted)
	}()
	// A closed pipe becomes a write error, so that the crawl still ends in order.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	return run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}
