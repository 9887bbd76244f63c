package simdbackend

import (
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors/images"
)

func TestReductions(t *testing.T) {
	checkOnStridedInput(t,
		func(x *Node, axis int) *Node { return ReduceSum(x, axis) },
		func(x *Node, axis int) *Node { return Add(Mul(x, ReduceAndKeep(x, ReduceSum, axis, (axis+1)%4)), x) },
		func(x *Node, _ int) *Node { return Add(x, ReduceAllSum(x)) },
		func(x *Node, axis int) *Node { return ReduceSum(BroadcastPrefix(x, 3), 0, axis+1) },
		func(x *Node, axis int) *Node { return ReduceMax(x, axis) },
		func(x *Node, axis int) *Node { return ReduceMin(x, axis, (axis+2)%4) },
		func(x *Node, _ int) *Node { return ReduceAllMax(x) },
		func(x *Node, _ int) *Node {
			return SumPool(x).ChannelsAxis(images.ChannelsLast).Window(2).Strides(2).
				PaddingPerDim([][2]int{{1, 1}, {1, 1}}).Done()
		},
	)
}
