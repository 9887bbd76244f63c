//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"

	"github.com/deepuq/deepuq/kernel/install"
)

var (
	jupyter install.Jupyter
	browser *rod.Browser
)

func TestMain(m *testing.M) {
	if err := runTests(m); err != nil {
		log.Fatal(err)
	}
}

// runTests installs a private kernel and starts one browser for all tests.
func runTests(m *testing.M) error {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		return fmt.Errorf("%w: install Chromium", err)
	}
	ctx := context.Background()
	if jupyter, err = install.EnsureJupyter(ctx, os.Stderr); err != nil {
		return err
	}
	directory, err := os.MkdirTemp("", "deepuq-e2e")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(directory) }()
	if err := errors.Join(
		os.Setenv("XDG_DATA_HOME", directory),
		os.Setenv("JUPYTER_DATA_DIR", filepath.Join(directory, "jupyter")),
		os.Setenv("GOMLX_NO_AUTO_INSTALL", "1"),
	); err != nil {
		return err
	}
	if err := install.Kernel(ctx, install.Options{Source: ".."}); err != nil {
		return err
	}

	// No host name resolves, so the tests also show that nothing needs the internet.
	launch := launcher.New().Bin(chromium).Leakless(false).NoSandbox(os.Geteuid() == 0).
		UserDataDir(filepath.Join(directory, "chromium")).
		Set("disable-gpu").Set("disable-quic").Set("no-first-run").Set("disable-background-networking").
		Set("disable-component-update").Set("disable-sync").
		Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	controlURL, err := launch.Launch()
	if err != nil {
		return err
	}
	browser = rod.New().ControlURL(controlURL)
	if err := browser.Connect(); err != nil {
		launch.Kill()
		return err
	}
	defer launch.Cleanup()
	m.Run()
	return browser.Close()
}
