package simdbackend

import (
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/stretchr/testify/assert"
)

func TestGatherClampsIndices(t *testing.T) {
	runOnEachInstructionSet(t, func(t *testing.T, set *instructionSet) {
		for rowSize := 1; rowSize <= 3; rowSize++ {
			table := []float32{0, 1, 2, 3, 4, 5, 6, 7, 8}[:3*rowSize]
			actual, _ := evaluateWithKernels(t, set, func(inputs []*Node) []*Node {
				return []*Node{Gather(inputs[0], inputs[1]), Gather(Abs(inputs[0]), inputs[1])}
			}, tensors.FromFlatDataAndDimensions(table, 3, rowSize), tensors.FromValue([][]int32{{1}, {-4}, {7}}))
			expected := slices.Concat(table[rowSize:2*rowSize], table[:rowSize], table[2*rowSize:])
			assert.Equal(t, [][]float32{expected, expected}, actual)
		}
	})
}

func TestEmbeddingGradient(t *testing.T) {
	runOnEachInstructionSet(t, func(t *testing.T, set *instructionSet) {
		actual, _ := evaluateWithKernels(t, set, func(inputs []*Node) []*Node {
			return autodiff.Gradient(ReduceAllSum(Square(Gather(inputs[0], inputs[1]))), inputs[0])
		}, tensors.FromValue([][]float32{{1, 2}, {3, 4}, {5, 6}}), tensors.FromValue([][]int32{{2}, {0}, {2}}))
		assert.Equal(t, [][]float32{{2, 4, 0, 0, 20, 24}}, actual)
	})
}

func TestScatterSkipsIndicesOutOfRange(t *testing.T) {
	runOnEachInstructionSet(t, func(t *testing.T, set *instructionSet) {
		actual, _ := evaluateWithKernels(t, set, func(inputs []*Node) []*Node {
			return []*Node{ScatterSum(inputs[0], inputs[1], inputs[2], false, false)}
		}, tensors.FromValue([][]float32{{1}, {2}}), tensors.FromValue([][]int32{{-1}, {1}, {2}}),
			tensors.FromValue([][]float32{{10}, {20}, {30}}))
		assert.Equal(t, [][]float32{{1, 22}}, actual)
	})
}
