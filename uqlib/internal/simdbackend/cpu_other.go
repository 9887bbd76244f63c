//go:build !amd64 && !arm64

package simdbackend

import (
	"fmt"
	"runtime"
)

// listInstructionSets reports that no kernels are generated for this architecture.
func listInstructionSets() ([]*instructionSet, error) {
	return nil, fmt.Errorf("the SIMD kernels require amd64 or arm64, not %s", runtime.GOARCH)
}
