package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// Finding is the state of one part of an installation.
type Finding struct {
	// Part names what was examined, and Detail says what was found.
	Part, Detail string
	// Remedy says how to fix or improve it. It is empty if no action is needed.
	Remedy string
	// Broken is true if the part is installed and does not work.
	Broken bool
}

// Diagnose examines Go, JupyterLab and the kernel, and installs nothing.
// It compiles a cell, which may take a few seconds.
func Diagnose(ctx context.Context) ([]Finding, error) {
	dirs, err := userLayout()
	if err != nil {
		return nil, err
	}
	return []Finding{diagnoseGo(ctx), diagnoseJupyter(ctx, dirs), diagnoseKernel(ctx, dirs)}, ctx.Err()
}

func diagnoseGo(ctx context.Context) Finding {
	tools, err := findToolchain(ctx)
	if err != nil {
		return Finding{Part: "Go", Detail: "not usable for notebooks", Remedy: err.Error()}
	}
	return Finding{Part: "Go", Detail: tools.GOVERSION + " in " + tools.GOROOT}
}

func diagnoseJupyter(ctx context.Context, dirs layout) Finding {
	jupyter, err := findJupyter(ctx, dirs)
	if err != nil {
		return Finding{Part: "JupyterLab", Detail: "not installed", Remedy: "deepuq lab installs it, with conda or Python"}
	}
	return Finding{Part: "JupyterLab", Detail: jupyter.Version + " in " + jupyter.Bin}
}

func diagnoseKernel(ctx context.Context, dirs layout) Finding {
	const reinstall = "run deepuq kernel install"
	s, err := readSpec(dirs.spec)
	if errors.Is(err, fs.ErrNotExist) {
		return Finding{Part: "Kernel", Detail: "not installed", Remedy: reinstall + ", or deepuq lab"}
	}
	if err == nil {
		err = checkKernel(ctx, dirs, s)
	}
	if err != nil {
		return Finding{Part: "Kernel", Detail: err.Error(), Remedy: reinstall, Broken: true}
	}
	finding := Finding{Part: "Kernel", Detail: "cells compile against " + s.getEnv(sourceVariable)}
	switch xlaFlags := s.getEnv(xlaFlagsVariable); {
	case xlaFlags == s.getEnv("GOFLAGS"):
		finding.Detail += ", with XLA"
	case xlaFlags != "":
		finding.Detail += ", with XLA in the cells that ask for it"
	default:
		finding.Detail += ", without XLA"
		if pluginInstalled() {
			finding.Remedy = "to use the XLA plugin in cells, have a C compiler on PATH and " + reinstall
		}
	}
	return finding
}

// checkKernel returns the first reason why a cell would not run.
func checkKernel(ctx context.Context, dirs layout, s spec) error {
	for _, program := range []string{s.Argv[0], s.goCommand(), dirs.gonb()} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("the program %q is missing", program)
		}
	}
	if _, err := os.Stat(filepath.Join(s.getEnv(sourceVariable), runtimePackage)); err != nil {
		return fmt.Errorf("the library in %s is missing or from another version", s.getEnv(sourceVariable))
	}
	return buildCell(ctx, s)
}
