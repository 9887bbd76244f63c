//go:build !cgo || noxla

package backend

import (
	"fmt"

	"github.com/gomlx/compute"
)

func openXLA(string) (*Backend, error) {
	return nil, fmt.Errorf("this build has no XLA plugin support: build with cgo and without the tag noxla "+
		"(for notebook cells, run deepuq lab --backend xla), or set %s=go", compute.ConfigEnvVar)
}
