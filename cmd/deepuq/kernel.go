package main

import (
	"os"
	"os/signal"
	"time"

	"github.com/deepuq/deepuq/kernel/install"
)

func init() {
	addCommand[kernelCommand]("kernel", "Install or remove the Jupyter kernel, or run notebooks with it.")
}

type kernelCommand struct {
	Install   kernelInstall   `cmd:"" help:"Install the kernel for any Jupyter or VS Code."`
	Uninstall kernelUninstall `cmd:"" help:"Remove the kernel. Notebooks and trained runs stay."`
	Execute   kernelExecute   `cmd:"" help:"Run notebooks without a browser, and fail if a cell does."`
	Serve     kernelServe     `cmd:"" hidden:"" help:"Run the kernel. Jupyter does this."`
}

type kernelInstall struct {
	Source  string `type:"path" placeholder:"DIR" help:"A checkout of deepuq for cells to compile against."`
	Backend string `placeholder:"NAME" help:"The backend that cells use by default, such as xla:cpu."`
}

func (k *kernelInstall) newOptions(c *console) (install.Options, error) {
	executable, err := os.Executable()
	return install.Options{Executable: executable, Source: k.Source, Backend: k.Backend, Log: c.log}, err
}

func (k *kernelInstall) Run(c *console) error {
	options, err := k.newOptions(c)
	if err != nil {
		return err
	}
	return install.Kernel(c.ctx, options)
}

type kernelServe struct {
	DataDirectory  string   `required:"" help:"The directory in which the kernel is installed."`
	ConnectionFile string   `arg:"" help:"Jupyter's connection file."`
	Ignored        []string `arg:"" optional:"" passthrough:"" help:"Arguments that a front end adds for other kernels."`
}

func (k *kernelServe) Run(*console) error {
	signal.Reset(os.Interrupt) // SIGINT interrupts a cell, and must not end the command.
	return install.Serve(k.DataDirectory, k.ConnectionFile)
}

type kernelUninstall struct{}

func (*kernelUninstall) Run(c *console) error {
	if err := install.Uninstall(); err != nil {
		return err
	}
	c.logf("The %s kernel is removed. Notebooks, trained runs and JupyterLab are kept.", install.KernelName)
	return nil
}

type kernelExecute struct {
	Notebooks []string `arg:"" type:"existingfile" help:"The notebooks to run."`
	Save      bool     `help:"Write the outputs into the notebooks."`
}

func (k *kernelExecute) Run(c *console) error {
	jupyter, err := install.EnsureJupyter(c.ctx, c.log)
	if err != nil {
		return err
	}
	for _, notebook := range k.Notebooks {
		start := time.Now()
		if err := jupyter.Execute(c.ctx, notebook, k.Save, c.log); err != nil {
			return err
		}
		c.logf("%s ran in %s", notebook, time.Since(start).Round(time.Second))
	}
	return nil
}
