// Package detach lets a notebook cell's process outlive the cell, so that it can run widget callbacks.
//
// GoNB ends a cell when the process that it started exits. [Supervise] therefore re-executes the program: the child
// runs the cell, and the parent exits when the child exits or calls [AfterMain] with a server registered.
package detach

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// descriptorVariable holds, in the child, the descriptor of its socket to the parent.
const descriptorVariable = "DEEPUQ_SUPERVISOR_FD"

// signalExitBase plus a signal's number is the conventional exit status after that signal.
const signalExitBase = 128

var (
	parentSocket *os.File
	detached     atomic.Bool
	server       func()
)

// Supervise returns only in the child process. Call it during package initialization, before the cell has any effect.
func Supervise() error {
	value, isChild := os.LookupEnv(descriptorVariable)
	if !isChild {
		return runChild()
	}
	descriptor, err := strconv.Atoi(value)
	if err != nil {
		return fmt.Errorf("%s: %w", descriptorVariable, err)
	}
	syscall.CloseOnExec(descriptor)
	parentSocket = os.NewFile(uintptr(descriptor), "supervisor")
	go func() {
		// The parent never writes, so Read returns when it exits. Before AfterMain, that means that it was killed.
		_, _ = parentSocket.Read(make([]byte, 1))
		if !detached.Load() {
			os.Exit(signalExitBase + int(syscall.SIGKILL))
		}
	}()
	return os.Unsetenv(descriptorVariable)
}

// runChild starts the child, forwards signals to it and exits with its status. It returns only on failure.
func runChild() error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	descriptors, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	syscall.CloseOnExec(descriptors[0])
	syscall.CloseOnExec(descriptors[1])
	parentEnd := os.NewFile(uintptr(descriptors[0]), "parent")
	childEnd := os.NewFile(uintptr(descriptors[1]), "child")

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	files := []*os.File{os.Stdin, os.Stdout, os.Stderr, childEnd}
	child, err := os.StartProcess(executable, os.Args, &os.ProcAttr{
		Env:   append(os.Environ(), descriptorVariable+"="+strconv.Itoa(len(files)-1)),
		Files: files,
	})
	if err := errors.Join(err, childEnd.Close()); err != nil {
		return err
	}
	go func() {
		for received := range signals {
			_ = child.Signal(received) // It fails only if the child has exited.
		}
	}()

	if byteCount, _ := parentEnd.Read(make([]byte, 1)); byteCount == 1 {
		os.Exit(0)
	}
	state, err := child.Wait()
	if err != nil {
		return err
	}
	exitWithStatus(state.Sys().(syscall.WaitStatus))
	return nil
}

// exitWithStatus ends this process in the way that the child ended.
func exitWithStatus(status syscall.WaitStatus) {
	if !status.Signaled() {
		os.Exit(status.ExitStatus())
	}
	switch cause := status.Signal(); cause {
	case syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL:
		// The Go runtime would print a stack trace of this process for other signals.
		signal.Reset()
		if syscall.Kill(os.Getpid(), cause) == nil {
			select {}
		}
	}
	os.Exit(signalExitBase + int(status.Signal()))
}

// SetServer registers the function that [AfterMain] runs once the cell has ended.
func SetServer(serve func()) { server = serve }

// AfterMain must be the last call of a cell that succeeds. Without a server it returns at once.
// Otherwise it ends the cell, and returns when the server does.
func AfterMain() {
	if server == nil || parentSocket == nil {
		return
	}
	if err := leaveCell(); err != nil {
		fmt.Fprintln(os.Stderr, "cannot keep the cell's explorers live:", err)
		return
	}
	server()
}

// leaveCell releases everything that GoNB waits for or signals, and tells the parent to exit.
func leaveCell() error {
	// A new session keeps later interrupts, which go to GoNB's process group, from reaching this process.
	if _, err := syscall.Setsid(); err != nil {
		return err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	for _, descriptor := range []int{unix.Stdin, unix.Stdout, unix.Stderr} {
		if err := unix.Dup2(int(null.Fd()), descriptor); err != nil {
			return err
		}
	}
	detached.Store(true)
	_, err = parentSocket.Write([]byte{0})
	return errors.Join(err, null.Close())
}
