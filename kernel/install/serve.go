package install

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/deepuq/deepuq/kernel/server"
)

// Serve runs the kernel that is installed in dataDirectory. The environment must be that of its kernel.json.
func Serve(dataDirectory, connectionFile string) error {
	xlaFlags := os.Getenv(xlaFlagsVariable)
	// A kernel may start on a machine with a GPU although it was installed on one without.
	if xlaFlags != "" && isXLAPreferred(os.Getenv(backendVariable)) {
		if err := os.Setenv("GOFLAGS", xlaFlags); err != nil {
			return err
		}
	}
	dirs := newLayout(dataDirectory)
	return server.Serve(server.Options{
		ConnectionFile:  connectionFile,
		GoNB:            dirs.gonb(),
		SourceDirectory: os.Getenv(sourceVariable),
		XLAGoFlags:      xlaFlags,
		WaitForBuild:    func(ctx context.Context, log io.Writer) error { return waitForBuild(ctx, dirs, log) },
	})
}

// waitForBuild returns when no installation is in progress, and fails if none has built GoNB.
func waitForBuild(ctx context.Context, dirs layout, log io.Writer) error {
	unlock, err := dirs.lock(ctx, func() {
		logf(log, "Waiting for deepuq to finish compiling its library. The first time, this takes a few minutes.")
	})
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(dirs.gonb()); err != nil {
		return errors.New("the kernel's installation did not finish: run deepuq kernel install, then this cell again")
	}
	return nil
}
