//go:build cgo && !noxla

package backend

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/go-xla/compute/xla"

	"github.com/deepuq/deepuq/internal/xlaplugin"
)

// openXLA takes a plugin's name or absolute path, then its options. The default is CUDA with a GPU, else the CPU.
func openXLA(config string) (*Backend, error) {
	name, options, _ := strings.Cut(config, ",")
	if name == "" {
		name = "cpu"
		if _, err := xlaplugin.Find("cuda"); err == nil && xlaplugin.HasNVIDIAGPU() {
			name = "cuda"
		}
	}
	loaded, err := loadPlugin(name, options)
	if err != nil {
		reason, _, _ := strings.Cut(formatFirstLine(err), " -- ")
		return nil, fmt.Errorf("the XLA plugin %q does not load (%s): run deepuq kernel install, or set %s=go",
			name, reason, compute.ConfigEnvVar)
	}
	if name == "cuda" || filepath.IsAbs(name) && loaded.IsCUDA() {
		return &Backend{Compute: loaded, label: "xla:cuda", Tuning: cudaTuning}, nil
	}
	return &Backend{Compute: loaded, label: "xla:" + name, Tuning: xlaCPUTuning}, nil
}

func loadPlugin(name, options string) (loaded *xla.Backend, err error) {
	path := name
	if !filepath.IsAbs(path) {
		if path, err = xlaplugin.Find(name); err != nil {
			return nil, err
		}
	}
	if !strings.Contains(options, "tf32") {
		// A GPU would otherwise multiply with ten-bit mantissas. The option covers matrix products, and
		// the variable cuDNN's convolutions.
		options += ",notf32"
		const overrideVariable = "NVIDIA_TF32_OVERRIDE"
		if err := os.Setenv(overrideVariable, cmp.Or(os.Getenv(overrideVariable), "0")); err != nil {
			return nil, err
		}
	}
	return xla.NewWithOptions(path+","+options, nil)
}
