package simdbackend

import (
	"testing"

	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"pgregory.net/rapid"
)

// checkOnStridedInput applies one of several operations to a transposed and sliced tensor of rank 4.
func checkOnStridedInput(t *testing.T, operations ...func(x *Node, axis int) *Node) {
	checkOnEachInstructionSet(t, func(t *rapid.T, set *instructionSet) {
		dims := []int{drawSize(t, "dim0", 3), drawSize(t, "dim1", 20), drawSize(t, "dim2", 4), drawSize(t, "dim3", 40)}
		permutation := rapid.Permutation([]int{0, 1, 2, 3}).Draw(t, "permutation")
		axis := rapid.IntRange(0, 3).Draw(t, "axis")
		start := rapid.IntRange(0, dims[permutation[axis]]-1).Draw(t, "start")
		requireEqualToPlain(t, set, func(inputs []*Node) (outputs []*Node) {
			x := TransposeAllAxes(Sub(Square(inputs[0]), inputs[0]), permutation...)
			for _, operation := range operations {
				outputs = append(outputs, operation(SliceAxis(x, axis, AxisRange(start)), axis))
			}
			return outputs
		}, dims)
	})
}

func TestLayoutOperations(t *testing.T) {
	checkOnStridedInput(t,
		func(x *Node, _ int) *Node { return Reshape(x, -1) },
		func(x *Node, axis int) *Node { return Reverse(x, axis) },
		func(x *Node, axis int) *Node { return Concatenate([]*Node{x, Neg(x)}, axis) },
		func(x *Node, axis int) *Node { return SliceAxis(x, axis, AxisRange().Stride(2)) },
		func(x *Node, _ int) *Node { return BroadcastPrefix(x, 2) },
		func(x *Node, axis int) *Node {
			return Add(x, Iota(x.Graph(), shapes.Make(x.DType(), x.Shape().Dimensions...), axis))
		},
		func(x *Node, axis int) *Node {
			padding := make([]PadAxis, axis+1)
			padding[axis] = PadAxis{Start: 2, End: 1, Interior: axis % 2}
			return Pad(x, Scalar(x.Graph(), x.DType(), 7), padding...)
		},
	)
}
