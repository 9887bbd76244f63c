package simdbackend

import (
	"fmt"
	"slices"
)

// isKernelGradient recognizes the convolution that computes the gradient of another's kernel. There
// the roles are exchanged: the "kernel" is an image, the "channels" are the batch, and the result is small.
func isKernelGradient(n *node) bool {
	attributes := n.attributes.(convolutionAttributes)
	kernelDims := selectElements(n.inputs[1].shape.Dimensions, attributes.kernelAxes)
	outputDims := selectElements(n.shape.Dimensions, attributes.outputAxes)
	return kernelDims[1]*kernelDims[3] >= maxLaneCount &&
		kernelDims[2]*kernelDims[3] > outputDims[rowAxis]*outputDims[columnAxis]
}

// lowerKernelGradient takes dot products of the rows of the two images, and keeps a partial sum for
// each lane until the end.
func (p *plan) lowerKernelGradient(n *node) view {
	attributes := n.attributes.(convolutionAttributes)
	input := p.resolveView(n.inputs[0]).selectAxes(attributes.inputAxes...).selectAxes(3, 1, 2, 0)
	outputGradient := p.resolveView(n.inputs[1]).selectAxes(attributes.kernelAxes...).selectAxes(0, 2, 3, 1)
	c := convolution{
		input:         p.makeContiguous(input),
		output:        p.makeContiguous(outputGradient),
		kernelRows:    n.shape.Dim(attributes.outputAxes[rowAxis]),
		kernelColumns: n.shape.Dim(attributes.outputAxes[columnAxis]),
		topPadding:    attributes.topPadding,
		leftPadding:   attributes.leftPadding,
	}
	var gradient view // [output channel, row, input channel, column]
	if c.prefersWinograd() {
		gradient = p.emitWinogradKernelGradient(c)
	} else {
		gradient = p.emitDirectKernelGradient(c)
	}
	return gradient.selectAxes(0, 1, 3, 2).unpermuteAxes(attributes.outputAxes...)
}

// maxStripSize is the number of values of the output gradient that dot tiles keep in the L1 cache.
const maxStripSize = 4096

func (p *plan) emitDirectKernelGradient(c convolution) view {
	input, interior := p.newColumnPaddedInput(c, c.input.dims[rowAxis])
	p.emitCopy(interior, c.input)
	dots := p.newDotAccumulator(c, c.kernelRows)
	outputRows := c.output.dims[rowAxis]
	stripRows := max(maxStripSize/(maxTileRows*c.output.strides[rowAxis]), 1)
	for firstRow := 0; firstRow < outputRows; firstRow += stripRows {
		for kernelRow := range c.kernelRows {
			firstInputRow := firstRow + kernelRow - c.topPadding
			top, bottom := clipWindow(firstInputRow, min(stripRows, outputRows-firstRow), input.dims[rowAxis])
			if top < bottom {
				dots.addRows(kernelRow,
					c.output.sliceAxis(rowAxis, firstRow+top, firstRow+bottom),
					input.sliceAxis(rowAxis, firstInputRow+top, firstInputRow+bottom))
			}
		}
	}
	p.emitDots("kernel gradient", dots, c.output, input)
	return p.emitLaneSums(dots)
}

// newColumnPaddedInput returns a zeroed image with the columns of the input and its padding, and
// the part of it that is not padding.
func (p *plan) newColumnPaddedInput(c convolution, rowCount int) (padded, interior view) {
	columnCount := c.output.dims[columnAxis] + c.kernelColumns - 1
	padded = p.newTemporaryView(c.input.dims[channelAxis], rowCount, columnCount, c.input.dims[batchAxis])
	end := c.leftPadding + c.input.dims[columnAxis]
	left, right := padded.sliceAxis(columnAxis, 0, c.leftPadding), padded.sliceAxis(columnAxis, end, columnCount)
	for _, side := range []view{left, right} {
		if side.size() > 0 {
			p.emitFill(side, p.getScalar(0))
		}
	}
	return padded, padded.sliceAxis(columnAxis, c.leftPadding, end)
}

// dotAccumulator collects the tiles that add to the partial sums of one kernel gradient.
type dotAccumulator struct {
	set *instructionSet
	// sums is [output channel, kernel row, input channel, kernel column, lane], with the output
	// channels padded to full tiles.
	sums               view
	outputChannelCount int
	tiles              []dotTile
}

func (p *plan) newDotAccumulator(c convolution, kernelRows int) *dotAccumulator {
	channelCount := c.output.dims[channelAxis]
	sums := p.newTemporaryView(
		roundUp(channelCount, maxTileRows), kernelRows, c.input.dims[channelAxis], c.kernelColumns, p.set.laneCount)
	p.emitFill(sums, p.getScalar(0))
	return &dotAccumulator{set: p.set, sums: sums, outputChannelCount: channelCount}
}

// addRows adds the tiles that correlate rows of the output gradient with as many rows of the padded
// input, for one row of the kernel.
func (d *dotAccumulator) addRows(kernelRow int, outputGradient, input view) {
	kernelColumns := d.sums.dims[3]
	termCount := input.dims[channelAxis] * kernelColumns
	for firstChannel := 0; firstChannel < d.outputChannelCount; firstChannel += maxTileRows {
		tile := dotTile{lineCount: int32(input.dims[rowAxis])}
		for i := range tile.a {
			channel := min(firstChannel+i, d.outputChannelCount-1)
			tile.a[i] = toBytes(outputGradient.start + channel*outputGradient.strides[channelAxis])
		}
		firstSum := firstChannel*d.sums.strides[0] + kernelRow*d.sums.strides[1]
		for firstTerm := 0; firstTerm < termCount; firstTerm += d.set.dotTermCount {
			for i := range d.set.dotTermCount {
				term := min(firstTerm+i, termCount-1)
				channel, column := term/kernelColumns, term%kernelColumns
				tile.b[i] = toBytes(input.start + channel*input.strides[channelAxis] + column*input.strides[columnAxis])
				tile.sums[i] = toBytes(firstSum + term*d.set.laneCount)
			}
			d.tiles = append(d.tiles, tile)
		}
	}
}

// maxDotTilesPerCall bounds one kernel call, because the runtime cannot preempt assembly.
const maxDotTilesPerCall = 64

// emitDots emits a step that runs all tiles.
func (p *plan) emitDots(name string, d *dotAccumulator, outputGradient, input view) {
	lineSize := outputGradient.dims[columnAxis] * outputGradient.dims[batchAxis]
	tailSize := lineSize % p.set.laneCount
	template := dotOperands{
		lineBytes:     floatBytes * (lineSize - tailSize),
		aLineStride:   floatBytes * outputGradient.strides[rowAxis],
		bLineStride:   floatBytes * input.strides[rowAxis],
		sumsRowStride: floatBytes * d.sums.strides[0],
	}
	if tailSize > 0 {
		template.tailMask = getLaneMask(tailSize)
	}
	name = fmt.Sprintf("%s of %v and %v in %d tiles", name, outputGradient.dims, input.dims, len(d.tiles))
	p.emitStep(name, func(f *frame) {
		operands := &f.dotOperands
		*operands = template
		operands.a = f.getBasePointer(&outputGradient)
		operands.b = f.getBasePointer(&input)
		operands.sums = f.getBasePointer(&d.sums)
		for chunk := range slices.Chunk(d.tiles, maxDotTilesPerCall) {
			d.set.accumulateDots(operands, &chunk[0], &chunk[len(chunk)-1])
		}
	}, d.sums, outputGradient, input)
}

// emitLaneSums returns the totals as [output channel, kernel row, input channel, kernel column].
func (p *plan) emitLaneSums(d *dotAccumulator) view {
	sums := d.sums.sliceAxis(0, 0, d.outputChannelCount)
	result := p.newTemporaryView(sums.dims[:sums.rank()-1]...)
	p.emitRowSums(result, sums)
	return result
}
