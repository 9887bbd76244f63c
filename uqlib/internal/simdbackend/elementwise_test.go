package simdbackend

import (
	"strings"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

// exactOperations keep their results on a coarse grid, so every backend computes them without rounding.
var exactOperations = []func(x, y, z *Node) *Node{
	func(x, y, _ *Node) *Node { return Add(x, y) },
	func(x, y, _ *Node) *Node { return Sub(x, y) },
	func(x, y, _ *Node) *Node { return Max(x, y) },
	func(x, y, _ *Node) *Node { return Min(x, y) },
	func(x, y, z *Node) *Node { return Add(Mul(x, Sign(y)), z) },
	func(x, y, z *Node) *Node { return Add(z, Mul(Sign(x), y)) },
	func(x, y, _ *Node) *Node { return Div(x, AddScalar(Abs(Sign(y)), 1)) },
	func(x, y, _ *Node) *Node { return ConvertDType(GreaterOrEqual(x, y), x.DType()) },
	func(x, y, z *Node) *Node {
		return ConvertDType(LogicalOr(GreaterThan(x, y), LogicalNot(LessOrEqual(y, z))), x.DType())
	},
	func(x, y, z *Node) *Node {
		zero := Sub(Add(Add(x, y), z), Add(x, Add(y, z))) // Broadcasts the operands to one shape.
		return Where(LessThan(Add(x, zero), y), Add(y, zero), Add(z, zero))
	},
	func(x, _, _ *Node) *Node { return Reverse(x, 0) },
	func(x, _, _ *Node) *Node { return SliceAxis(x, 0, AxisElem(-1)) },
	func(x, _, _ *Node) *Node { return ReduceAndKeep(x, ReduceMax, 1) },
}

// Random graphs exercise loop fusion, operand reordering and the reuse of buffers in place.
func TestRandomElementwiseGraphs(t *testing.T) {
	checkOnEachInstructionSet(t, func(t *rapid.T, set *instructionSet) {
		rowCount, columnCount := drawSize(t, "rowCount", 4), drawSize(t, "columnCount", 150)
		inputDims := [][]int{{rowCount, columnCount}, {columnCount, rowCount}, {1, columnCount}, {rowCount, 1}, {1, 1}}
		// Each entry selects an operation and its three operands. The last value is always an output.
		choices := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 1000), 5, 5), 1, 12).Draw(t, "choices")
		requireEqualToPlain(t, set, func(inputs []*Node) (outputs []*Node) {
			values := append([]*Node{inputs[0], Transpose(inputs[1], 0, 1)}, inputs[2:]...)
			getValue := func(choice int) *Node { return values[len(values)-1-choice%len(values)] }
			for i, choice := range choices {
				operation := exactOperations[choice[0]%len(exactOperations)]
				values = append(values, operation(getValue(choice[1]), getValue(choice[2]), getValue(choice[3])))
				if choice[4]%3 == 0 || i == len(choices)-1 {
					outputs = append(outputs, AddScalar(getValue(0), i+1))
				}
			}
			return outputs
		}, inputDims...)
	})
}

func TestIndependentStepsDoNotSplitALoop(t *testing.T) {
	runOnEachInstructionSet(t, func(t *testing.T, set *instructionSet) {
		_, log := evaluateWithKernels(t, set, func(inputs []*Node) []*Node {
			x := Sqrt(AddScalar(Square(inputs[0]), 1))
			return []*Node{Div(ReduceAllSum(inputs[1]), x)}
		}, newRandomTensors(1, []int{300}, []int{7})...)
		assert.Equal(t, 1, strings.Count(log, "loop over"), log)
		assert.Contains(t, log, "loop over 300: Load MultiplyAdd Sqrt ReverseDivide Store NextBlock")
	})
}
