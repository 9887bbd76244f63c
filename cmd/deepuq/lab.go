package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/deepuq/deepuq/kernel/install"
)

func init() {
	addCommand[labCommand]("lab", "Set up and start JupyterLab with the kernel and the notebooks.")
}

type labCommand struct {
	kernelInstall
	Dir       string `arg:"" optional:"" type:"path" help:"The directory for your notebooks (~/deepuq-notebooks)."`
	NoBrowser bool   `help:"Only print the address."`
	Port      int    `help:"The port to listen on (8888, or any free one)."`
	IP        string `default:"127.0.0.1" help:"The address to listen on. Any other admits remote users with the token."`
	SetupOnly bool   `help:"Set everything up, and do not start JupyterLab."`
}

// Run starts JupyterLab on the notebooks' saved outputs, and then builds what their cells need.
func (l *labCommand) Run(c *console) error {
	if l.Dir == "" {
		home, err := os.UserHomeDir() // Unlike kong's "~", this follows HOME.
		if err != nil {
			return err
		}
		l.Dir = filepath.Join(home, "deepuq-notebooks")
	}
	options, err := l.newOptions(c)
	if err != nil {
		return err
	}
	if err := install.Register(c.ctx, options); err != nil {
		return err
	}
	firstNotebook, err := install.CopyNotebooks(l.Dir, c.log)
	if err != nil {
		return err
	}
	jupyter, err := install.EnsureJupyter(c.ctx, c.log)
	if err != nil {
		return err
	}
	if l.SetupOnly {
		return install.Build(c.ctx, options)
	}
	server, err := jupyter.Start(c.ctx, install.LabOptions{
		Dir: l.Dir, Notebook: firstNotebook, Browser: !l.NoBrowser, IP: l.IP, Port: l.Port, Log: c.log,
	})
	if err != nil {
		return err
	}
	isServing.Store(true)
	c.logf("JupyterLab is serving your notebooks from %s. Ctrl-C stops it.", l.Dir)
	fmt.Fprintln(c.out, server.URL(firstNotebook))
	if err := install.Build(c.ctx, options); err != nil && c.ctx.Err() == nil {
		// Stopping the server would lose the user's unsaved edits.
		c.logf("Cells cannot run until deepuq kernel install succeeds: %v", err)
	}
	return server.Wait()
}
