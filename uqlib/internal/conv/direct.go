package conv

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors/images"
)

var (
	imageAxes = []int{1, 2}
	// layerAxes read images as [K·C, H, W, B] and kernels as [K·out, in, size, size].
	layerAxes = ConvolveAxesConfig{
		InputChannels: 0, InputSpatial: imageAxes, InputBatch: 3,
		KernelOutputChannels: 0, KernelInputChannels: 1, KernelSpatial: []int{2, 3},
		OutputChannels: 0, OutputSpatial: imageAxes, OutputBatch: 3,
	}
	// gradientAxes correlate the input with the output's gradient over the batch, which gives the kernel's gradient.
	gradientAxes = ConvolveAxesConfig{
		InputBatch: 0, InputSpatial: imageAxes, InputChannels: 3,
		KernelOutputChannels: 0, KernelSpatial: imageAxes, KernelInputChannels: 3,
		OutputChannels: 0, OutputBatch: 1, OutputSpatial: []int{2, 3},
	}
)

// batchSizer is a backend that convolves fastest in micro-batches of a fixed size.
type batchSizer interface{ ConvolutionBatchSize() int }

// applyDirectTrunk takes all members at once, and splits the batch if the backend is a batchSizer.
func applyDirectTrunk(layers []Layer, batch *Node, parameters []*Node) (*Node, Pullback) {
	const batchAxis = 1
	microBatchSize := batch.Shape().Dim(batchAxis)
	if sizer, ok := batch.Graph().Backend().(batchSizer); ok {
		microBatchSize = sizer.ConvolutionBatchSize()
	}
	applyMicroBatch := func(microBatch *Node, _ int) (*Node, Pullback) {
		x := TransposeAllAxes(microBatch, 0, 2, 3, 4, 1) // [K, C, H, W, B]
		dims := x.Shape().Dimensions
		y, pullback := applyLayers(convolveDirect, layers, Reshape(x, -1, dims[2], dims[3], dims[4]), parameters)
		return Transpose(Reshape(y, dims[0], -1, dims[4]), 1, 2), func(gradient *Node) []*Node {
			return pullback(Reshape(Transpose(gradient, 1, 2), y.Shape().Dimensions...))
		}
	}
	return applyInChunks(batch, batchAxis, microBatchSize, applyMicroBatch, addAll)
}

func addAll(terms []*Node) *Node {
	sum := terms[0]
	for _, term := range terms[1:] {
		sum = Add(sum, term)
	}
	return sum
}

// convolveDirect is one grouped convolution for all members, on x [K·C, H, W, B].
func convolveDirect(l Layer, x, kernel, bias *Node) (*Node, layerPullback) {
	kernelDims, inputDims := kernel.Shape().Dimensions, x.Shape().Dimensions
	memberCount := kernelDims[0]
	outputChannels, inputChannels := kernelDims[1], kernelDims[2]
	applyPoolScale := func(n *Node) *Node { return n }
	if l.Pool { // Dividing the kernel by 4 is cheaper than dividing the image.
		x = SumPool(x).ChannelsAxis(images.ChannelsLast).Window(2).Strides(2).PaddingPerDim(padAllSides(padding)).Done()
		applyPoolScale = func(n *Node) *Node { return MulScalar(n, 0.25) }
	}
	kernel = applyPoolScale(kernel)
	convolve := func(x, kernel *Node, axes ConvolveAxesConfig, padding, channelGroupCount, batchGroupCount int) *Node {
		return ConvGeneral(x, kernel, axes, []int{1, 1}, padAllSides(padding), nil, nil, channelGroupCount, batchGroupCount)
	}
	z := convolve(x, Reshape(kernel, -1, inputChannels, l.Kernel, l.Kernel), layerAxes, padding, memberCount, 1)

	return Add(z, Reshape(bias, -1, 1, 1, 1)), func(dz *Node) (dx, dKernel, dBias *Node) {
		dBias = Reshape(ReduceSum(dz, 1, 2, 3), memberCount, outputChannels)
		dKernel = applyPoolScale(Reshape(convolve(x, dz, gradientAxes, padding, 1, memberCount), kernelDims...))
		flipped := Reverse(Reshape(Transpose(kernel, 1, 2), -1, outputChannels, l.Kernel, l.Kernel), 2, 3)
		dx = convolve(dz, flipped, layerAxes, l.Kernel-1-padding, memberCount, 1)
		if l.Pool {
			dx = backpropagatePool(dx, inputDims[1], inputDims[2])
		}
		return dx, dKernel, dBias
	}
}

func padAllSides(n int) [][2]int { return [][2]int{{n, n}, {n, n}} }

// backpropagatePool gives every pixel the gradient of the window that contains it.
func backpropagatePool(gradient *Node, height, width int) *Node {
	d := gradient.Shape().Dimensions
	repeated := BroadcastToDims(Reshape(gradient, d[0], d[1], 1, d[2], 1, d[3]), d[0], d[1], 2, d[2], 2, d[3])
	return Slice(Reshape(repeated, d[0], 2*d[1], 2*d[2], d[3]),
		AxisRange(), AxisRange(padding, padding+height), AxisRange(padding, padding+width))
}
