package simdbackend

import "math"

// Winograd's minimal filtering algorithm is applied along the rows only: with so few channels,
// transforming the columns too would cost as much as it saves. For a kernel of k rows, each tile of
// m output rows is Aᵀ·((G·kernel) ∗ (Bᵀ·input)), where ∗ convolves along the columns at each of
// m + k − 1 interpolation points. That replaces m·k convolutions of a row with m + k − 1.
const (
	winogradTileRows = 4
	// The rounding error grows with the number of points. With 7 kernel rows it is about 10⁻⁶, relative.
	maxWinogradKernelRows = 7
)

func (c convolution) countWinogradPoints() int { return winogradTileRows + c.kernelRows - 1 }

// prefersWinograd compares the multiply-adds for one column of the output.
func (c convolution) prefersWinograd() bool {
	// The transforms have short sums and more memory traffic, so each of their multiply-adds costs more.
	const transformPenalty = 3
	inputChannels, outputChannels := c.input.dims[channelAxis], c.output.dims[channelAxis]
	rowCost := inputChannels * outputChannels * c.kernelColumns
	pointCount := c.countWinogradPoints()
	transformCost := pointCount * (pointCount*inputChannels + winogradTileRows*outputChannels)
	tileCount := divideRoundingUp(c.output.dims[rowAxis], winogradTileRows)
	return c.kernelRows <= maxWinogradKernelRows &&
		tileCount*(pointCount*rowCost+transformPenalty*transformCost) < c.output.dims[rowAxis]*c.kernelRows*rowCost
}

// getWinogradPoint returns an interpolation point in homogeneous coordinates. Equal angles on the
// projective line keep the matrices well conditioned.
func getWinogradPoint(index, pointCount int) (sine, cosine float64) {
	return math.Sincos(math.Pi * (float64(index) + 0.5) / float64(pointCount))
}

// newEvaluationMatrix returns A or G, as [point, coefficient]: it evaluates a homogeneous polynomial at each point.
func (p *plan) newEvaluationMatrix(pointCount, coefficientCount int) view {
	var values []float32
	for point := range pointCount {
		sine, cosine := getWinogradPoint(point, pointCount)
		for power := range coefficientCount {
			values = append(values,
				float32(math.Pow(sine, float64(power))*math.Pow(cosine, float64(coefficientCount-1-power))))
		}
	}
	return p.newConstantView(values, pointCount, coefficientCount)
}

// newInterpolationMatrix returns Bᵀ, as [point, input row]: each row holds the coefficients of a Lagrange polynomial.
func (p *plan) newInterpolationMatrix(pointCount int) view {
	var values []float32
	for point := range pointCount {
		sine, cosine := getWinogradPoint(point, pointCount)
		coefficients := []float64{1}
		for root := range pointCount {
			if root == point {
				continue
			}
			rootSine, rootCosine := getWinogradPoint(root, pointCount)
			scale := 1 / (sine*rootCosine - cosine*rootSine)
			next := make([]float64, len(coefficients)+1)
			for power, coefficient := range coefficients {
				next[power] -= scale * rootSine * coefficient
				next[power+1] += scale * rootCosine * coefficient
			}
			coefficients = next
		}
		for _, coefficient := range coefficients {
			values = append(values, float32(coefficient))
		}
	}
	return p.newConstantView(values, pointCount, pointCount)
}

// emitRowTransform multiplies the rows of each channel of source by a matrix [result row, source row].
// The last two axes of result and source must be contiguous.
func (p *plan) emitRowTransform(result, matrix, source view, e epilogue) {
	channelCount := result.dims[channelAxis]
	matrixDims := []int{channelCount, result.dims[rowAxis], result.dims[columnAxis] * result.dims[batchAxis]}
	if e.bias.buffer != nil {
		e.bias = e.bias.selectAxes(channelAxis).broadcastInDim(matrixDims, []int{0})
	}
	matrices := matrix.broadcastInDim([]int{channelCount, matrix.dims[0], matrix.dims[1]}, []int{1, 2})
	p.emitMatrixProduct(p.reshape(result, matrixDims...),
		dotOperand{matrices, dotAxes{batch: []int{0}, contracting: []int{2}}},
		dotOperand{source, dotAxes{batch: []int{channelAxis}, contracting: []int{rowAxis}}}, e)
}

// emitInputTransform writes Bᵀ·input for the tile that starts at an output row. It skips the rows of padding.
func (p *plan) emitInputTransform(result, interpolation view, c convolution, firstRow int) {
	firstInputRow := firstRow - c.topPadding
	top, bottom := clipWindow(firstInputRow, c.countWinogradPoints(), c.input.dims[rowAxis])
	p.emitRowTransform(result, interpolation.sliceAxis(1, top, bottom),
		c.input.sliceAxis(rowAxis, firstInputRow+top, firstInputRow+bottom), epilogue{})
}

// newTransformedImage returns an image like the given one, with one row for each point. Each point is contiguous.
func (p *plan) newTransformedImage(image view, pointCount int) view {
	dims := image.sliceAxis(rowAxis, 0, pointCount).dims
	return p.newTemporaryViewWithLayout(dims, []int{rowAxis, channelAxis, columnAxis, batchAxis})
}

func (p *plan) emitWinogradConvolution(c convolution, kernel view, e epilogue) {
	pointCount := c.countWinogradPoints()
	interpolation := p.newInterpolationMatrix(pointCount)
	outputMatrix := p.newEvaluationMatrix(pointCount, winogradTileRows).selectAxes(1, 0)
	// The kernel is transformed as an image [output channel, row, input channel, column].
	kernel = kernel.selectAxes(0, 2, 1, 3)
	transformedKernel := p.newTransformedImage(kernel, pointCount)
	p.emitRowTransform(transformedKernel, p.newEvaluationMatrix(pointCount, c.kernelRows), kernel, epilogue{})
	transformedKernel = transformedKernel.selectAxes(0, 2, 1, 3)

	transformed := c
	transformed.input = p.newTransformedImage(c.input, pointCount)
	transformed.output = p.newTransformedImage(c.output, pointCount)
	m := p.newConvolutionProduct(transformed, transformedKernel, epilogue{})
	blocks := p.listRowBlocks(transformed, transformedKernel.sliceAxis(2, 0, 1))
	for point := range pointCount {
		for _, block := range blocks {
			block.a += point * transformedKernel.strides[2]
			block.b += point * transformed.input.strides[rowAxis]
			block.c += point * transformed.output.strides[rowAxis]
			m.addBlock(block)
		}
	}
	for firstRow := 0; firstRow < c.output.dims[rowAxis]; firstRow += winogradTileRows {
		rowCount := min(winogradTileRows, c.output.dims[rowAxis]-firstRow)
		p.emitInputTransform(transformed.input, interpolation, c, firstRow)
		p.emitProduct("Winograd convolution", m)
		p.emitRowTransform(c.output.sliceAxis(rowAxis, firstRow, firstRow+rowCount),
			outputMatrix.sliceAxis(0, 0, rowCount), transformed.output, e)
	}
}

// emitWinogradKernelGradient computes Gᵀ·Σ((A·output gradient) ⋆ (Bᵀ·input)), summed over the tiles.
func (p *plan) emitWinogradKernelGradient(c convolution) view {
	pointCount := c.countWinogradPoints()
	interpolation := p.newInterpolationMatrix(pointCount)
	outputMatrix := p.newEvaluationMatrix(pointCount, winogradTileRows)
	input, interior := p.newColumnPaddedInput(c, pointCount)
	outputGradient := p.newTransformedImage(c.output, pointCount)
	dots := p.newDotAccumulator(c, pointCount)
	for point := range pointCount {
		dots.addRows(point, outputGradient.sliceAxis(rowAxis, point, point+1), input.sliceAxis(rowAxis, point, point+1))
	}
	for firstRow := 0; firstRow < c.output.dims[rowAxis]; firstRow += winogradTileRows {
		rowCount := min(winogradTileRows, c.output.dims[rowAxis]-firstRow)
		p.emitInputTransform(interior, interpolation, c, firstRow)
		p.emitRowTransform(outputGradient, outputMatrix.sliceAxis(1, 0, rowCount),
			c.output.sliceAxis(rowAxis, firstRow, firstRow+rowCount), epilogue{})
		p.emitDots("Winograd kernel gradient", dots, outputGradient, input)
	}
	transformedGradient := p.emitLaneSums(dots)
	gradient := p.newTemporaryView(transformedGradient.sliceAxis(rowAxis, 0, c.kernelRows).dims...)
	p.emitRowTransform(gradient, p.newEvaluationMatrix(pointCount, c.kernelRows).selectAxes(1, 0),
		transformedGradient, epilogue{})
	return gradient
}
