//go:build goexperiment.simd

package backend

import (
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/cpu"
)

// disableSIMD is the GODEBUG value that keeps GoMLX and package simd from executing AVX2 and FMA instructions.
const disableSIMD = "cpu.avx2=off,simd=0"

// With AVX but without AVX2 or FMA, GoMLX's kernels raise SIGILL. The runtime reads GODEBUG only at start-up,
// so the process re-executes itself before main.
func init() {
	settings := os.Getenv("GODEBUG")
	if !cpu.X86.HasAVX || cpu.X86.HasAVX2 && cpu.X86.HasFMA || strings.HasSuffix(settings, disableSIMD) {
		return
	}
	executable, err := os.Executable()
	if err == nil {
		err = os.Setenv("GODEBUG", strings.TrimPrefix(settings+","+disableSIMD, ","))
	}
	if err == nil {
		err = syscall.Exec(executable, os.Args, os.Environ())
	}
	fmt.Fprintf(os.Stderr, "this processor lacks AVX2 or FMA: set GODEBUG=%s (setting it failed: %v)\n", disableSIMD, err)
	os.Exit(1)
}
