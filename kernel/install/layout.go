package install

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/deepuq/deepuq/internal/xdg"
)

// layout names the directories that the installation writes.
type layout struct {
	home    string // deepuq's data directory, which holds the next two.
	kernel  string // The executables and the library's source.
	jupyter string // JupyterLab, if the user had none.
	spec    string // The kernel's entry among Jupyter's kernels.
}

// userLayout follows XDG_DATA_HOME and JUPYTER_DATA_DIR, as Jupyter does.
func userLayout() (layout, error) {
	dataHome, err := xdg.DataHome()
	if err != nil {
		return layout{}, err
	}
	// These separate the entries of GoNB's --go_work and of PATH.
	if strings.ContainsAny(dataHome, ",:") {
		return layout{}, fmt.Errorf(
			"cannot install the kernel in %s: set XDG_DATA_HOME to a path with no comma or colon",
			dataHome,
		)
	}
	jupyterData := filepath.Join(dataHome, "jupyter")
	if runtime.GOOS == "darwin" {
		userHome, err := os.UserHomeDir()
		if err != nil {
			return layout{}, err
		}
		jupyterData = filepath.Join(userHome, "Library", "Jupyter")
	}
	dirs := newLayout(filepath.Join(dataHome, "deepuq"))
	dirs.spec = filepath.Join(cmp.Or(os.Getenv("JUPYTER_DATA_DIR"), jupyterData), "kernels", KernelName)
	return dirs, nil
}

// newLayout returns the directories under home, without spec.
func newLayout(home string) layout {
	return layout{home: home, kernel: filepath.Join(home, "kernel"), jupyter: filepath.Join(home, "jupyter")}
}

// bin is on the PATH of cells and of JupyterLab's terminals.
func (l layout) bin() string { return filepath.Join(l.kernel, "bin") }

func (l layout) gonb() string { return filepath.Join(l.bin(), "gonb") }

// deepuq is the command for shell magics and terminals.
func (l layout) deepuq() string { return filepath.Join(l.bin(), "deepuq") }

// server is the copy of the installing executable that Jupyter starts.
func (l layout) server() string { return filepath.Join(l.bin(), "deepuq-kernel") }

// lock serializes installations. onWait, which may be nil, is called if another process holds the lock.
func (l layout) lock(ctx context.Context, onWait func()) (unlock func(), err error) {
	file := flock.New(filepath.Join(l.home, "setup.lock"))
	isLocked := false
	if err = os.MkdirAll(l.home, 0o755); err == nil {
		isLocked, err = file.TryLock()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write to %s (%w): set XDG_DATA_HOME to a writable directory", l.home, err)
	}
	if !isLocked {
		// Kernels that start together each hold the lock for an instant, which deserves no message.
		const retryInterval, messageDelay = 50 * time.Millisecond, 500 * time.Millisecond
		if onWait != nil {
			defer time.AfterFunc(messageDelay, onWait).Stop()
		}
		if _, err := file.TryLockContext(ctx, retryInterval); err != nil {
			return nil, err
		}
	}
	return func() { _ = file.Unlock() }, nil
}
