package testkit

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors/images"

	"github.com/deepuq/deepuq/uqlib/network"
)

// PlainNetwork is one member on x [B, inputs] in plain GoMLX, as the oracle of tests and the baseline of
// benchmarks. The mask [B, hidden units] may be nil.
func PlainNetwork(a network.Architecture, p []*Node, x, mask *Node) *Node {
	batch, pad := x.Shape().Dim(0), [][2]int{{1, 1}, {1, 1}}
	h := Reshape(x, append([]int{batch}, a.Input...)...)
	for _, layer := range a.Trunk {
		if layer.Pool {
			h = MulScalar(SumPool(h).ChannelsAxis(images.ChannelsFirst).Window(2).Strides(2).PaddingPerDim(pad).Done(), 0.25)
		}
		h = Convolve(h, p[0]).ChannelsAxis(images.ChannelsFirst).PaddingPerDim(pad).Done()
		h, p = MaxScalar(Add(h, Reshape(p[1], 1, -1, 1, 1)), 0), p[2:]
	}
	h = Reshape(h, batch, -1)
	unit := 0
	for _, width := range a.Hidden {
		h, p = MaxScalar(Add(MatMul(h, p[0]), InsertAxes(p[1], 0)), 0), p[2:]
		if mask != nil {
			h, unit = Mul(h, SliceAxis(mask, 1, AxisRange(unit, unit+width))), unit+width
		}
	}
	h = Add(MatMul(h, p[0]), InsertAxes(p[1], 0))
	if a.UseSkipConnection {
		h = Add(h, Concatenate([]*Node{MatMul(x, p[2]), ZerosLike(SliceAxis(h, 1, AxisRange(a.Targets)))}, 1))
	}
	return h
}

// Unflatten cuts a flat vector into the network's blocks.
func Unflatten(a network.Architecture, flat *Node) (blocks []*Node) {
	for _, block := range a.Blocks() {
		blocks = append(blocks, Reshape(Slice(flat, AxisRange(block.Start, block.Start+block.Size)), block.Shape...))
	}
	return blocks
}
