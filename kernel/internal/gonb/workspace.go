package gonb

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// watchdogScript remembers the last process group that it reads. At EOF, which also comes when the kernel is killed,
// it kills that group and deletes the directory $1. The second attempt covers files that dying processes created.
const watchdogScript = `trap '' HUP INT TERM
while read -r line; do group=$line; done
[ -z "$group" ] || kill -s KILL -- "-$group"
command -p rm -rf -- "$1" || { command -p sleep 1; command -p rm -rf -- "$1"; }`

// Workspace is a private directory that, with GoNB's processes, lasts no longer than this process does.
type Workspace struct {
	Directory string

	watchdog      *exec.Cmd
	watchdogInput io.WriteCloser
}

// NewWorkspace creates a directory that only the user can access, and starts the watchdog that deletes it.
func NewWorkspace() (*Workspace, error) {
	directory, err := os.MkdirTemp("", "deepuq-")
	if err != nil {
		return nil, err
	}
	w := &Workspace{
		Directory: directory,
		watchdog:  exec.Command("/bin/sh", "-c", watchdogScript, "deepuq-watchdog", directory),
	}
	// Jupyter kills the kernel's whole process group.
	w.watchdog.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if w.watchdogInput, err = w.watchdog.StdinPipe(); err == nil {
		err = w.watchdog.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(directory))
	}
	return w, nil
}

// watchProcessGroup replaces the group that the watchdog kills. An empty id means none.
func (w *Workspace) watchProcessGroup(id string) error {
	_, err := fmt.Fprintln(w.watchdogInput, id)
	return err
}

// Close kills GoNB's processes and deletes the directory.
func (w *Workspace) Close() error { return errors.Join(w.watchdogInput.Close(), w.watchdog.Wait()) }
