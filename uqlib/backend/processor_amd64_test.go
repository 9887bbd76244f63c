//go:build goexperiment.simd

package backend

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGoBackendComputes(t *testing.T) {
	b, err := Open("go")
	require.NoError(t, err)
	sum := MustNewExec(b.Compute, func(x *Node) *Node {
		matrix := BroadcastToDims(x, 40, 40)
		return ReduceAllMean(Exp(MatMul(matrix, matrix)))
	}).MustCall(float32(0.1))[0].Value()
	assert.InEpsilon(t, math.Exp(0.4), sum, 1e-4)
	fmt.Println("GODEBUG:", os.Getenv("GODEBUG"), "warning:", b.PerformanceWarning())
}

func TestOldProcessorsRunWithoutSIMD(t *testing.T) {
	if _, err := exec.LookPath("qemu-x86_64"); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	for _, processor := range []string{"SandyBridge", "Haswell,-fma"} {
		// The re-executed process leaves the emulator, so a second case emulates what it then runs.
		for _, settings := range []string{"", disableSIMD} {
			t.Setenv("GODEBUG", settings)
			output, err := exec.CommandContext(t.Context(),
				"qemu-x86_64", "-cpu", processor, os.Args[0], "-test.run=^TestGoBackendComputes$").CombinedOutput()
			require.NoError(t, err, "%s", output)
			assert.Contains(t, string(output), "GODEBUG: "+disableSIMD)
			assert.Regexp(t, "warning: .*AVX2", string(output))
		}
	}
}
