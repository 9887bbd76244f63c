package simdbackend

import (
	"math"
	"testing"

	"github.com/gomlx/compute/gobackend"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestSparseProducts(t *testing.T) {
	checkOnEachInstructionSet(t, func(t *rapid.T, set *instructionSet) {
		matrixCount, rowCount := drawSize(t, "matrixCount", 2), 4*drawSize(t, "rowCount/4", 3)
		columnCount := set.blockSize * drawSize(t, "blockCount", 2)
		termCount := rapid.IntRange(32, 8192/columnCount).Draw(t, "termCount")
		aDims, equation := []int{matrixCount, rowCount, termCount}, "kmi,kin->kmn"
		if rapid.Bool().Draw(t, "isTransposed") {
			aDims, equation = []int{matrixCount, termCount, rowCount}, "kim,kin->kmn"
		}
		inputs := newRandomTensors(rapid.Uint64().Draw(t, "seed"), aDims, []int{matrixCount, termCount, columnCount},
			[]int{matrixCount, 1, columnCount}, []int{matrixCount, rowCount, columnCount})
		threshold := rapid.SampledFrom([]float64{-3, 0, 1.8}).Draw(t, "threshold") // No zeros, half, or nearly all.
		applyEpilogue := drawEpilogue(t)
		build := func(inputs []*Node) []*Node {
			a := MaxScalar(Sign(SubScalar(inputs[0], threshold)), 0)
			return []*Node{applyEpilogue(Einsum(equation, Mul(a, inputs[0]), inputs[1]), inputs[2], inputs[3])}
		}
		actual, log := evaluateWithKernels(t, set, build, inputs...)
		require.Contains(t, log, "sparse product")
		require.Equal(t, evaluateGraph(t, gobackend.GetBackend(), build, inputs...), actual)
	})
}

// Training detects divergence by NaN, so the kernel must not skip one as if it were zero.
func TestSparseProductPropagatesNaN(t *testing.T) {
	runOnEachInstructionSet(t, func(t *testing.T, set *instructionSet) {
		const termCount = 40
		a := make([]float32, 2*termCount)
		a[termCount+1] = float32(math.NaN())
		actual, log := evaluateWithKernels(t, set, func(inputs []*Node) []*Node {
			return []*Node{Einsum("mi,in->mn", MaxScalar(inputs[0], 0), inputs[1])}
		}, tensors.FromFlatDataAndDimensions(a, 2, termCount), newRandomTensors(1, []int{termCount, set.blockSize})[0])
		require.Contains(t, log, "sparse product")
		for i, x := range actual[0] {
			assert.Equal(t, i >= set.blockSize, math.IsNaN(float64(x)), "element %d", i)
		}
	})
}
