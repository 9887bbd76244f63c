package main

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/deepuq/deepuq/internal/atomicfile"
)

// shutdownTimeout is how long a command has to save a checkpoint after a signal.
const shutdownTimeout = 700 * time.Millisecond

// isServing is set by a command that runs until it is stopped, for which a signal is no failure.
var isServing atomic.Bool

// runUntilSignal runs work, and cancels its context on SIGINT, SIGTERM or SIGHUP. It then returns
// context.Canceled within shutdownTimeout, even if work is blocked in a read or a write.
func runUntilSignal(work func(context.Context) error) error {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // nohup ignores it.
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	result := make(chan error, 1)
	go func() { result <- work(ctx) }()
	select {
	case err := <-result:
		if ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
		select {
		case <-result: //nolint:errcheck // The signal is reported in its place.
		case <-time.After(shutdownTimeout):
			atomicfile.AbortAll()
		}
	}
	if isServing.Load() {
		return nil
	}
	return context.Canceled
}
