// Package backend selects where GoMLX graphs run, with the settings that are fastest there.
package backend

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/gomlx/compute"

	"github.com/deepuq/deepuq/internal/xlaplugin"
)

// Backend is a GoMLX backend with its tuning.
type Backend struct {
	// Compute builds and runs graphs.
	Compute compute.Backend
	Tuning

	label    string
	warnings []string
}

// Label names the backend as results report it, in the form that [Open] takes.
func (b *Backend) Label() string { return b.label }

// PerformanceWarning says why a faster backend is not in use. It is usually empty.
func (b *Backend) PerformanceWarning() string { return strings.Join(b.warnings, "; ") }

// Default returns the process's backend: the one that GOMLX_BACKEND names, or else the fastest that loads.
// The order is XLA on CUDA, the SIMD backend, XLA on the CPU, plain Go.
func Default() (*Backend, error) { return loadDefault() }

var loadDefault = sync.OnceValues(func() (*Backend, error) {
	if config := os.Getenv(compute.ConfigEnvVar); config != "" {
		return Open(config)
	}
	return openFastest(Open, xlaplugin.HasNVIDIAGPU())
})

// openFastest returns the first backend that open loads, with a warning for each plugin that failed before it.
func openFastest(open func(config string) (*Backend, error), hasGPU bool) (*Backend, error) {
	var warnings []string
	openPlugin := func(name string) *Backend {
		if _, err := xlaplugin.Find(name); err != nil {
			return nil
		}
		b, err := open("xla:" + name)
		if err != nil {
			warnings = append(warnings, err.Error())
		}
		return b
	}
	if hasGPU {
		if cuda := openPlugin("cuda"); cuda != nil {
			return cuda, nil
		}
	}
	b, err := open("go")
	if err != nil {
		return nil, err
	}
	if b.label == plainLabel {
		if cpu := openPlugin("cpu"); cpu != nil {
			cpu.warnings, b = b.warnings, cpu
		}
	}
	b.warnings = append(warnings, b.warnings...)
	return b, nil
}

// OrDefault returns b, or [Default] if b is nil.
func OrDefault(b *Backend) (*Backend, error) {
	if b != nil {
		return b, nil
	}
	return Default()
}

// Names lists the usual arguments of [Open].
func Names() []string { return []string{simdLabel, plainLabel, "xla:cpu", "xla:cuda"} }

// Open returns the backend with the given GoMLX configuration, such as one of [Names]. "go" is the SIMD backend
// where the processor supports it, and "go:plain" is GoMLX's Go backend alone. Nothing is downloaded.
func Open(config string) (*Backend, error) {
	switch name, options, _ := strings.Cut(config, ":"); name {
	case "go":
		return openGo(options)
	case "xla":
		return openXLA(options)
	default:
		return nil, fmt.Errorf("unknown backend %q: set %s to one of %s, or unset it",
			config, compute.ConfigEnvVar, strings.Join(Names(), ", "))
	}
}

func formatFirstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
