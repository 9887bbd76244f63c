package simdbackend

import (
	"slices"

	"github.com/gomlx/compute"
)

// Images are stored as [channel, row, column, batch]. Vectors then run along the batch and into the
// next pixel, however few the channels are. A kernel is [output channel, input channel, row, column].
const (
	channelAxis = iota
	rowAxis
	columnAxis
	batchAxis
)

// convolutionAttributes list each operand's axes in the orders above.
type convolutionAttributes struct {
	inputAxes, outputAxes, kernelAxes []int
	// The padding of the other two sides follows from the size of the output.
	topPadding, leftPadding int
}

func newConvolutionAttributes(a compute.ConvolveAxesConfig, padding [][2]int) convolutionAttributes {
	return convolutionAttributes{
		inputAxes:   slices.Concat([]int{a.InputChannels}, a.InputSpatial, []int{a.InputBatch}),
		outputAxes:  slices.Concat([]int{a.OutputChannels}, a.OutputSpatial, []int{a.OutputBatch}),
		kernelAxes:  slices.Concat([]int{a.KernelOutputChannels, a.KernelInputChannels}, a.KernelSpatial),
		topPadding:  padding[0][0],
		leftPadding: padding[1][0],
	}
}

// convolution relates the three tensors of a convolution. In a kernel gradient, output is the gradient of the output.
type convolution struct {
	input, output           view
	kernelRows              int
	kernelColumns           int
	topPadding, leftPadding int
}

// clipWindow returns the range of indices within a window that fall in [0, limit) when the window starts at first.
func clipWindow(first, windowSize, limit int) (start, end int) {
	start = max(0, -first)
	return start, max(start, min(windowSize, limit-first))
}

func (p *plan) lowerConvolution(n *node) view {
	if isKernelGradient(n) {
		return p.lowerKernelGradient(n)
	}
	attributes := n.attributes.(convolutionAttributes)
	kernel := p.resolveView(n.inputs[1]).selectAxes(attributes.kernelAxes...)
	c := convolution{
		input:         p.makeContiguous(p.resolveView(n.inputs[0]).selectAxes(attributes.inputAxes...)),
		output:        p.newTemporaryView(selectElements(n.shape.Dimensions, attributes.outputAxes)...),
		kernelRows:    kernel.dims[2],
		kernelColumns: kernel.dims[3],
		topPadding:    attributes.topPadding,
		leftPadding:   attributes.leftPadding,
	}
	e := p.newEpilogue(n, attributes.outputAxes)
	if c.prefersWinograd() {
		p.emitWinogradConvolution(c, kernel, e)
	} else {
		p.emitDirectConvolution(c, kernel, e)
	}
	return c.output.unpermuteAxes(attributes.outputAxes...)
}

// emitDirectConvolution never multiplies by padding: each pixel takes only the taps that are inside the image.
func (p *plan) emitDirectConvolution(c convolution, kernel view, e epilogue) {
	m := p.newConvolutionProduct(c, kernel, e)
	for row := range c.output.dims[rowAxis] {
		firstInputRow := row - c.topPadding
		top, bottom := clipWindow(firstInputRow, c.kernelRows, c.input.dims[rowAxis])
		for _, block := range p.listRowBlocks(c, kernel.sliceAxis(2, top, bottom)) {
			block.a += top * kernel.strides[2]
			block.b += (firstInputRow + top) * c.input.strides[rowAxis]
			block.c += row * c.output.strides[rowAxis]
			m.addBlock(block)
		}
	}
	p.emitProduct("convolution", m)
}

// newConvolutionProduct returns a product whose rows are the output channels.
func (p *plan) newConvolutionProduct(c convolution, kernel view, e epilogue) *product {
	m := &product{set: p.set, a: kernel, b: c.input, c: c.output, epilogue: e}
	m.aRowStride, m.cRowStride = kernel.strides[0], c.output.strides[channelAxis]
	if e.bias.buffer != nil {
		m.biasRowStride = e.bias.strides[channelAxis]
	}
	return m
}

// listRowBlocks returns the blocks that compute the first row of the output from the first rows of the
// input. Each block is a range of pixels whose windows are clipped alike.
func (p *plan) listRowBlocks(c convolution, kernel view) (blocks []productBlock) {
	batchSize := c.input.dims[batchAxis]
	var previousRange [2]int
	for column := range c.output.dims[columnAxis] {
		left, right := clipWindow(column-c.leftPadding, c.kernelColumns, c.input.dims[columnAxis])
		if column > 0 && previousRange == [2]int{left, right} {
			blocks[len(blocks)-1].columnCount += batchSize
			continue
		}
		previousRange = [2]int{left, right}
		var taps []tap
		for channel := range kernel.dims[1] {
			for i := range kernel.dims[2] {
				for j := left; j < right; j++ {
					taps = append(taps, newTap(
						channel*kernel.strides[1]+i*kernel.strides[2]+j*kernel.strides[3],
						channel*c.input.strides[channelAxis]+i*c.input.strides[rowAxis]+j*batchSize))
				}
			}
		}
		blocks = append(blocks, productBlock{
			taps:        p.internTaps(taps),
			b:           (column - c.leftPadding) * batchSize,
			c:           column * batchSize,
			rowCount:    kernel.dims[0],
			columnCount: batchSize,
		})
	}
	return blocks
}
