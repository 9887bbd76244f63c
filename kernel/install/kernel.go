// Package install installs the deepuq kernel for Jupyter, and starts JupyterLab with it.
//
// Everything goes into the user's own data directory, and every step can be repeated.
package install

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/deepuq/deepuq/internal/atomicfile"
	"github.com/deepuq/deepuq/internal/xlaplugin"
)

// KernelName is the kernel's name in Jupyter and in a notebook's metadata.
const KernelName = "deepuq"

// Options configure [Kernel], [Register] and [Build].
type Options struct {
	// Executable is a program with the subcommand "kernel serve". Jupyter starts a copy of it.
	// If it is empty, Source must be set, and Jupyter starts the deepuq that [Build] builds from it.
	Executable string
	// Source is a checkout of deepuq for cells to compile against, so that they see edits to it.
	// If it is empty, they use the copy that this program embeds.
	Source string
	// Backend, if not empty, is the value of GOMLX_BACKEND in cells.
	Backend string
	// Log receives progress messages. It may be nil.
	Log io.Writer
}

// Kernel calls [Register] and [Build].
func Kernel(ctx context.Context, options Options) error {
	if err := Register(ctx, options); err != nil {
		return err
	}
	return Build(ctx, options)
}

// Register unpacks the library's source and registers the kernel with Jupyter. It compiles nothing.
// Jupyter can then start the kernel, whose first cell waits for [Build].
func Register(ctx context.Context, options Options) error {
	if options.Executable == "" && options.Source == "" {
		return errors.New("install.Options needs an Executable or a Source")
	}
	dirs, unlock, err := lockUserLayout(ctx, options.Log)
	if err != nil {
		return err
	}
	defer unlock()

	source, err := prepareSource(dirs, options.Source)
	if err != nil {
		return err
	}
	tools, err := findToolchain(ctx)
	if err != nil {
		return err
	}
	executable, err := installExecutable(dirs, options)
	if err != nil {
		return err
	}
	backend := cmp.Or(options.Backend, os.Getenv(backendVariable))
	_, isDownloadDisabled := os.LookupEnv("GOMLX_NO_AUTO_INSTALL")
	expectsCUDA := backend == "" && !isDownloadDisabled && xlaplugin.HasNVIDIAGPU()
	return newSpec(dirs, tools, specOptions{
		executable: executable,
		source:     source,
		backend:    options.Backend,
		linksXLA:   isXLAPreferred(backend) || expectsCUDA,
	}).write(dirs.spec)
}

// Build builds GoNB and the library for a registered kernel. Unless GOMLX_NO_AUTO_INSTALL is set, it also downloads
// the official XLA plugin; if that fails, cells use the Go backend.
func Build(ctx context.Context, options Options) error {
	dirs, unlock, err := lockUserLayout(ctx, options.Log)
	if err != nil {
		return err
	}
	defer unlock()
	s, err := readSpec(dirs.spec)
	if err != nil {
		return err
	}
	logf(options.Log, "Building GoNB and the library. The first time, this takes a few minutes.")
	if err := buildGoNB(ctx, dirs, s); err != nil {
		return err
	}
	if err := buildCell(ctx, s); err != nil {
		return err
	}
	if err := installPlugin(ctx, options.Log); err != nil {
		return err
	}
	unlock() // Cells can run from here on.
	if options.Source != "" {
		logf(options.Log, "Cells can run now. Building the deepuq command for shell magics and terminals.")
		if err := buildDeepUQ(ctx, dirs, s); err != nil {
			return err
		}
	}
	logf(options.Log, "The %s kernel is installed in %s.", KernelName, dirs.spec)
	return nil
}

func lockUserLayout(ctx context.Context, log io.Writer) (dirs layout, unlock func(), err error) {
	if dirs, err = userLayout(); err != nil {
		return dirs, nil, err
	}
	unlock, err = dirs.lock(ctx, func() { logf(log, "Waiting for another installation in %s.", dirs.home) })
	return dirs, unlock, err
}

// installExecutable returns the path of the program that Jupyter starts.
func installExecutable(dirs layout, options Options) (string, error) {
	if options.Executable == "" {
		return dirs.deepuq(), nil
	}
	content, err := os.ReadFile(options.Executable)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dirs.bin(), 0o755); err != nil {
		return "", err
	}
	if installed, _ := os.ReadFile(dirs.server()); !bytes.Equal(installed, content) {
		if err := atomicfile.WriteBytes(dirs.server(), content); err != nil {
			return "", err
		}
	}
	err = os.Chmod(dirs.server(), 0o755)
	if options.Source == "" {
		err = errors.Join(err, os.RemoveAll(dirs.deepuq()), os.Symlink(filepath.Base(dirs.server()), dirs.deepuq()))
	}
	return dirs.server(), err
}

// Uninstall removes the kernel. It keeps other kernels, JupyterLab, the XLA plugin, notebooks and trained runs.
func Uninstall() error {
	dirs, err := userLayout()
	if err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(dirs.spec), os.RemoveAll(dirs.kernel))
}

// logf writes one line of progress, unless log is nil.
func logf(log io.Writer, format string, arguments ...any) {
	if log != nil {
		fmt.Fprintf(log, format+"\n", arguments...)
	}
}
