package main

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/deepuq/deepuq/internal/xlaplugin"
	"github.com/deepuq/deepuq/kernel/install"
	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/store"
)

func init() {
	addCommand[doctorCommand]("doctor", "Report what is installed, which backend runs, and how to fix problems.")
}

type doctorCommand struct{}

// Run fails if a part is broken. One that is merely not installed, or slow, gets a remedy.
func (*doctorCommand) Run(c *console) error {
	installed, err := install.Diagnose(c.ctx)
	if err != nil {
		return err
	}
	var broken []string
	findings := []install.Finding{diagnoseProgram(), diagnoseBackend(), diagnosePlugin("XLA on CPU", "cpu")}
	if xlaplugin.HasNVIDIAGPU() {
		findings = append(findings, diagnosePlugin("XLA on GPU", "cuda"))
	} else {
		findings = append(findings, install.Finding{Part: "XLA on GPU", Detail: "not available: no NVIDIA GPU or driver"})
	}
	findings = append(findings, diagnoseStore())
	for _, finding := range append(findings, installed...) {
		state := "ok"
		switch {
		case finding.Broken:
			state, broken = "FAIL", append(broken, finding.Part)
		case finding.Remedy != "":
			state = "note"
		}
		fmt.Fprintf(c.out, "%-4s  %-10s  %s\n", state, finding.Part, finding.Detail)
		if finding.Remedy != "" {
			fmt.Fprintf(c.out, "%18s→ %s\n", "", finding.Remedy)
		}
	}
	if broken != nil {
		return errors.New("not working: " + strings.Join(broken, ", "))
	}
	return nil
}

func diagnoseProgram() install.Finding {
	detail := fmt.Sprintf("built with %s for %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return install.Finding{Part: "Program", Detail: detail}
}

func diagnoseBackend() install.Finding {
	b, err := backend.Default()
	if err != nil {
		return install.Finding{Part: "Backend", Detail: err.Error(), Broken: true}
	}
	return install.Finding{Part: "Backend", Detail: b.Label(), Remedy: b.PerformanceWarning()}
}

func diagnosePlugin(part, name string) install.Finding {
	b, err := backend.Open("xla:" + name)
	if err != nil {
		return install.Finding{Part: part, Detail: "not available; it is optional", Remedy: err.Error()}
	}
	return install.Finding{Part: part, Detail: b.Label() + " loads"}
}

func diagnoseStore() install.Finding {
	dir, err := checkStore()
	if err != nil {
		return install.Finding{Part: "Store", Detail: err.Error(), Broken: true}
	}
	return install.Finding{Part: "Store", Detail: dir}
}

func checkStore() (string, error) {
	dir, err := store.DefaultDir()
	if err != nil {
		return "", err
	}
	runs, err := store.Open(dir)
	if err != nil {
		return "", err
	}
	return dir, runs.CheckWritable()
}
