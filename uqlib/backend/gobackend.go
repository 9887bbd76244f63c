package backend

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/gobackend"

	"github.com/deepuq/deepuq/uqlib/internal/simdbackend"
)

const simdLabel, plainLabel = "go", "go:plain"

// openGo takes the options of GoMLX's Go backend, after an optional "plain".
func openGo(options string) (*Backend, error) {
	options, isPlain := strings.CutPrefix(options, "plain")
	// The trainer distributes members over the cores, which scales better than splitting each operation.
	plain, err := gobackend.New(cmp.Or(options, "intra_call_parallelism=1,ops_sequential"))
	if err != nil {
		return nil, fmt.Errorf("the Go backend rejects the options %q (%s): set %s=go",
			options, formatFirstLine(err), compute.ConfigEnvVar)
	}
	if wrapped, ok := simdbackend.Wrap(plain); ok && !isPlain {
		return &Backend{Compute: wrapped, label: simdLabel, Tuning: simdTuning}, nil
	}
	b := &Backend{Compute: plain, label: plainLabel, Tuning: plainTuning}
	if err := simdbackend.CheckProcessor(); err != nil && !isPlain {
		b.warnings = append(b.warnings, err.Error()+", so training is slower")
	} else if !strings.Contains(runtime.Version(), "simd") {
		b.warnings = append(b.warnings, "this program was built without GOEXPERIMENT=simd, so go:plain trains "+
			"several times more slowly: rebuild it with that variable set")
	}
	return b, nil
}
