package install

import (
	"context"
	"io"
	"os"

	"github.com/gomlx/go-xla/installer"

	"github.com/deepuq/deepuq/internal/xlaplugin"
)

// downloadPlugin installs the official XLA plugins for this machine, if they are missing. Tests replace it.
var downloadPlugin = func() error { return installer.AutoInstall("", true, installer.Normal) }

// installPlugin fails only if ctx ends: without a plugin, everything runs on the Go backend.
func installPlugin(ctx context.Context, log io.Writer) error {
	if _, isDisabled := os.LookupEnv("GOMLX_NO_AUTO_INSTALL"); isDisabled {
		return nil
	}
	done := make(chan error, 1)
	go func() { done <- downloadPlugin() }() // The installer cannot be cancelled.
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		if err != nil {
			logf(log, "Continuing without the XLA plugin (%v). Set GOMLX_NO_AUTO_INSTALL=1 to skip this step.", err)
		}
		return nil
	}
}

// pluginInstalled reports whether the XLA plugin for the CPU or for CUDA is installed.
func pluginInstalled() bool {
	_, errCPU := xlaplugin.Find("cpu")
	_, errCUDA := xlaplugin.Find("cuda")
	return errCPU == nil || errCUDA == nil
}
