// Package conv is the convolutional trunk of a network, with its gradient.
//
// With so few channels, a backend's ordinary convolution leaves most of each vector idle. Both
// formulations here keep the batch on the last axis instead. They compute the same function, and
// the tests compare them with GoMLX's Convolve and automatic differentiation.
//
// In shapes, K is the member count, B the batch size, C the channel count, and H and W the image size.
package conv

import (
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
)

// padding is the number of zeros on each side of the input of a convolution or a pool.
const padding = 1

// Layer is an optional 2×2 average pool, a square convolution with padding 1 and a bias, and a ReLU.
// The pool has stride 2 and padding 1, and always divides by 4.
type Layer struct {
	Pool     bool `json:"pool,omitempty"`
	Kernel   int  `json:"kernel"`
	Channels int  `json:"channels"`
}

// computePooledSize returns the length of an image's side after the layer's pool.
func (l Layer) computePooledSize(inputSize int) int {
	if l.Pool {
		return inputSize/2 + 1
	}
	return inputSize
}

// Side returns the length of an image's side after the layer. Below 1, the kernel does not fit.
func (l Layer) Side(inputSize int) int {
	return l.computePooledSize(inputSize) + 2*padding + 1 - l.Kernel
}

// Pullback maps the gradient of a result to the gradients of the parameters.
type Pullback func(gradient *Node) []*Node

// layerPullback also returns the gradient of the layer's input, which the backend eliminates if it is unused.
type layerPullback func(dz *Node) (dx, dKernel, dBias *Node)

// layerFunc computes a layer before its ReLU.
type layerFunc func(l Layer, x, kernel, bias *Node) (z *Node, pullback layerPullback)

// Trunk applies the layers to images [K, B, C, H, W] and returns features [K, B, C·H·W].
// Each layer has two parameters: a kernel [K, out, in, size, size] and a bias [K, out].
func Trunk(layers []Layer, images *Node, parameters []*Node, isSpectral bool) (*Node, Pullback) {
	if isSpectral {
		return applySpectralTrunk(layers, images, parameters)
	}
	return applyDirectTrunk(layers, images, parameters)
}

// applyInChunks splits an axis of images into chunks, calls apply on each, and concatenates the
// features along the same axis. mergeGradients combines the chunks' gradients of one parameter.
func applyInChunks(
	images *Node, axis, chunkSize int,
	apply func(chunk *Node, start int) (*Node, Pullback), mergeGradients func([]*Node) *Node,
) (*Node, Pullback) {
	length := images.Shape().Dim(axis)
	if length <= chunkSize {
		return apply(images, 0)
	}
	sliceChunk := func(x *Node, start int) *Node {
		return SliceAxis(x, axis, AxisRange(start, min(start+chunkSize, length)))
	}
	var features []*Node
	var pullbacks []Pullback
	for start := 0; start < length; start += chunkSize {
		chunkFeatures, pullback := apply(sliceChunk(images, start), start)
		features, pullbacks = append(features, chunkFeatures), append(pullbacks, pullback)
	}
	return Concatenate(features, axis), func(gradient *Node) (gradients []*Node) {
		gradientsByChunk := make([][]*Node, len(pullbacks))
		for i, pullback := range slices.Backward(pullbacks) { // The last chunk is the likeliest to be in cache.
			gradientsByChunk[i] = pullback(sliceChunk(gradient, i*chunkSize))
		}
		for parameterIndex := range gradientsByChunk[0] {
			var parts []*Node
			for _, chunkGradients := range gradientsByChunk {
				parts = append(parts, chunkGradients[parameterIndex])
			}
			gradients = append(gradients, mergeGradients(parts))
		}
		return gradients
	}
}

// applyLayers applies each layer and its ReLU in turn.
func applyLayers(applyLayer layerFunc, layers []Layer, x *Node, parameters []*Node) (*Node, Pullback) {
	outputs := make([]*Node, len(layers))
	pullbacks := make([]layerPullback, len(layers))
	for i, l := range layers {
		x, pullbacks[i] = applyLayer(l, x, parameters[2*i], parameters[2*i+1])
		x = MaxScalar(x, 0)
		outputs[i] = x
	}
	return x, func(gradient *Node) []*Node {
		gradients := make([]*Node, len(parameters))
		for i := range slices.Backward(layers) {
			gradient, gradients[2*i], gradients[2*i+1] = pullbacks[i](ThroughReLU(outputs[i], gradient))
		}
		return gradients
	}
}

// ThroughReLU returns the gradient before a ReLU, given its output and the gradient after it.
func ThroughReLU(output, gradient *Node) *Node {
	zero := ScalarZero(output.Graph(), output.DType())
	return Where(GreaterThan(output, zero), gradient, zero)
}
