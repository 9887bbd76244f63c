package network

import (
	"slices"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/deepuq/deepuq/uqlib/internal/conv"
)

// Pullback turns the gradients of the heads into that of the parameters, [K, P].
//
// The layers' gradients are written out because automatic differentiation transposes the large
// operand of every product. Losses are differentiated automatically.
type Pullback func(dHeads []*Node) *Node

// LayerFactors are the two factors of a dense layer's gradient. For each row, the gradient of the weights is the outer
// product of Input [K, B, in] and Delta [K, B, out], and that of the bias is Delta.
type LayerFactors struct{ Input, Delta *Node }

// Apply runs members with the given parameters [K, P] on x [K, B, inputs], and returns one raw
// head [K, B, T] for each output. A mask [K, B, HiddenUnits], unless nil, multiplies the hidden
// units. Spectral chooses how convolutions are computed.
func (a Architecture) Apply(flat, x, mask *Node, spectral bool) ([]*Node, Pullback) {
	pass := a.buildForwardPass(flat, x, mask, spectral)
	return pass.heads, func(dHeads []*Node) *Node {
		dFeatures, layers := pass.densePullback(Concatenate(dHeads, 2))
		var gradients []*Node
		if len(a.Trunk) > 0 {
			gradients = pass.trunkPullback(SliceAxis(dFeatures, 2, AxisRangeToEnd(a.Features)))
		}
		if a.UseInputScales {
			layers[0].Input = x
		}
		for _, layer := range layers {
			gradients = append(gradients, Einsum("kbi,kbo->kio", layer.Input, layer.Delta), ReduceSum(layer.Delta, 1))
		}
		if a.UseSkipConnection {
			gradients = append(gradients, Einsum("kbi,kbo->kio", x, dHeads[0]))
		}
		if a.UseInputScales {
			gradients = a.addInputScaleGradient(gradients, pass.parameters)
		}
		for i, g := range gradients {
			gradients[i] = Reshape(g, x.Shape().Dim(0), -1)
		}
		return Concatenate(gradients, 1)
	}
}

// addInputScaleGradient completes gradients in which the weights that read the input were differentiated with the
// unscaled input. That avoids the product for the gradient of the input, which is the largest in a wide network.
func (a Architecture) addInputScaleGradient(gradients, parameters []*Node) []*Node {
	scales := parameters[len(parameters)-1]
	weightIndices := []int{0}
	if a.UseSkipConnection {
		weightIndices = append(weightIndices, len(gradients)-1)
	}
	dScales := ZerosLike(scales)
	for _, index := range weightIndices {
		dScales = Add(dScales, ReduceSum(Mul(gradients[index], parameters[index]), 2))
		gradients[index] = Mul(gradients[index], InsertAxes(scales, 2))
	}
	return append(gradients, dScales)
}

// ApplyWithFactors is [Architecture.Apply] without a mask. Its pullback returns each row's own gradient, as the factors
// of every dense layer, which is what the tangent kernel needs.
func (a Architecture) ApplyWithFactors(flat, x *Node, spectral bool) ([]*Node, func(dHeads []*Node) []LayerFactors) {
	pass := a.buildForwardPass(flat, x, nil, spectral)
	return pass.heads, func(dHeads []*Node) []LayerFactors {
		_, layers := pass.densePullback(Concatenate(dHeads, 2))
		if a.UseSkipConnection && len(a.Trunk) == 0 { // It has the first layer's input.
			layers[0].Delta = Concatenate([]*Node{layers[0].Delta, dHeads[0]}, 2)
		}
		return layers
	}
}

// densePullback turns the gradient of the head into that of the first dense layer's input, and each layer's factors.
type densePullback func(dHead *Node) (dInput *Node, layers []LayerFactors)

type forwardPass struct {
	heads, parameters []*Node
	trunkPullback     conv.Pullback
	densePullback     densePullback
}

func (a Architecture) buildForwardPass(flat, x, mask *Node, spectral bool) (pass forwardPass) {
	members, batch := x.Shape().Dim(0), x.Shape().Dim(1)
	var parameters []*Node
	for _, p := range a.Blocks() {
		part := SliceAxis(flat, 1, AxisRange(p.Start, p.Start+p.Size))
		parameters = append(parameters, Reshape(part, append([]int{members}, p.Shape...)...))
	}

	pass.parameters = parameters
	if a.UseInputScales {
		x = Mul(x, InsertAxes(parameters[len(parameters)-1], 1))
	}
	h, trunk := x, 2*len(a.Trunk)
	if trunk > 0 {
		images := Reshape(SliceAxis(x, 2, AxisRangeToEnd(a.Features)), append([]int{members, batch}, a.Input...)...)
		h, pass.trunkPullback = conv.Trunk(a.Trunk, images, parameters[:trunk], spectral)
	}
	if a.Features > 0 {
		h = Concatenate([]*Node{SliceAxis(x, 2, AxisRangeFromStart(a.Features)), h}, 2)
	}
	h, pass.densePullback = a.applyDenseLayers(h, parameters[trunk:], mask)
	for i := range a.Outputs {
		pass.heads = append(pass.heads, SliceAxis(h, 2, AxisRange(i*a.Targets, (i+1)*a.Targets)))
	}
	if a.UseSkipConnection {
		pass.heads[0] = Add(pass.heads[0], Einsum("kbi,kio->kbo", x, parameters[trunk+2*(len(a.Hidden)+1)]))
	}
	return pass
}

// applyDenseLayers applies the hidden layers and the head to h [K, B, features].
func (a Architecture) applyDenseLayers(h *Node, parameters []*Node, mask *Node) (*Node, densePullback) {
	layers := len(a.Hidden) + 1
	inputs, masks := make([]*Node, layers), make([]*Node, layers)
	unit := 0
	derivatives := make([]*Node, layers) // Of SiLU.
	for i := range layers {
		if i > 0 && a.UseSiLU {
			gate := Sigmoid(h)
			h = Mul(h, gate)
			derivatives[i] = Add(gate, Sub(h, Mul(h, gate)))
		} else if i > 0 {
			h = MaxScalar(h, 0)
		}
		if i > 0 && mask != nil {
			masks[i] = SliceAxis(mask, 2, AxisRange(unit, unit+a.Hidden[i-1]))
			h, unit = Mul(h, masks[i]), unit+a.Hidden[i-1]
		}
		inputs[i] = h
		h = Add(Einsum("kbi,kio->kbo", h, parameters[2*i]), InsertAxes(parameters[2*i+1], 1))
	}
	return h, func(dh *Node) (*Node, []LayerFactors) {
		factors := make([]LayerFactors, layers)
		for i, input := range slices.Backward(inputs) {
			factors[i] = LayerFactors{input, dh}
			dh = Einsum("kbo,kio->kbi", dh, parameters[2*i])
			if masks[i] != nil {
				dh = Mul(dh, masks[i])
			}
			if derivatives[i] != nil {
				dh = Mul(dh, derivatives[i])
			} else if i > 0 {
				dh = conv.ThroughReLU(input, dh)
			}
		}
		return dh, factors
	}
}
