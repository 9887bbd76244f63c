package server

import (
	"sync"
	"syscall"
	"time"

	"github.com/deepuq/deepuq/kernel/internal/jupyter"
)

const (
	// signalInterval is the time between the signals that interrupt a build. GoNB ignores an interrupt while it builds,
	// and one signal may fall between two of its commands.
	signalInterval = 50 * time.Millisecond
	// programGracePeriod is how long GoNB lets an interrupted program run before it kills it.
	programGracePeriod = 5 * time.Second
	// killTimeout is how long an interrupt may take before GoNB and all its descendants are killed.
	killTimeout = 8 * time.Second
)

// callGoNB executes code in GoNB, and fails if the cell is interrupted. hasStarted reports whether the cell's
// program is running, and is nil if there is none.
func (e *execution) callGoNB(
	code string, onOutput func(*jupyter.Message), hasStarted func() bool,
) (failure string, err error) {
	if err := e.ctx.Err(); err != nil {
		return "", err
	}
	finished := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		select {
		case <-finished:
		case <-e.ctx.Done():
			e.stopProcesses(finished, hasStarted)
		}
	})
	failure, err = e.client.Execute(code, e.AllowStdin, onOutput)
	close(finished)
	watcher.Wait() // No signal may reach the next cell.
	if e.ctx.Err() != nil {
		return "", e.ctx.Err()
	}
	return failure, err
}

// stopProcesses signals GoNB's processes until finished is closed. A running program gets a single SIGINT, so that it
// can save a checkpoint.
func (e *execution) stopProcesses(finished <-chan struct{}, hasStarted func() bool) {
	start := time.Now()
	isProgramInterrupted := false
	for {
		switch elapsed := time.Since(start); {
		case elapsed > killTimeout:
			e.client.SignalProcesses(syscall.SIGKILL)
		case elapsed > programGracePeriod || hasStarted == nil || !hasStarted():
			e.client.SignalProcesses(syscall.SIGINT)
		case !isProgramInterrupted:
			isProgramInterrupted = true
			e.client.InterruptProgram()
		}
		select {
		case <-finished:
			return
		case <-time.After(signalInterval):
		}
	}
}
