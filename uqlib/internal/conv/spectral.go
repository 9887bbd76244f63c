package conv

import (
	"math"
	"math/cmplx"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// applySpectralTrunk takes one member at a time, since its products are already large.
func applySpectralTrunk(layers []Layer, images *Node, parameters []*Node) (*Node, Pullback) {
	applyMember := func(memberImages *Node, member int) (*Node, Pullback) {
		memberParameters := make([]*Node, len(parameters))
		for i, parameter := range parameters {
			memberParameters[i] = Squeeze(SliceAxis(parameter, 0, AxisElem(member)), 0)
		}
		x := TransposeAllAxes(Squeeze(memberImages, 0), 2, 3, 1, 0)
		y, pullback := applyLayers(convolveSpectral, layers, x, memberParameters)
		features := TransposeAllAxes(y, 3, 2, 0, 1) // [B, C, H, W]
		return Reshape(features, 1, features.Shape().Dim(0), -1), func(gradient *Node) []*Node {
			gradients := pullback(TransposeAllAxes(Reshape(gradient, features.Shape().Dimensions...), 2, 3, 1, 0))
			for i, g := range gradients {
				gradients[i] = InsertAxes(g, 0)
			}
			return gradients
		}
	}
	return applyInChunks(images, 0, 1, applyMember, func(parts []*Node) *Node { return Concatenate(parts, 0) })
}

// spectralTransforms are the constant matrices of one layer. They include the pool and the padding.
// A complex number is a pair of rows, and a real image needs only half of the vertical frequencies.
type spectralTransforms struct {
	rowForward, columnForward, columnInverse, rowInverse, kernelForward matrix
	rowFrequencyCount, frequencyCount                                   int
}

func newSpectralTransforms(rows, columns axis) (t spectralTransforms) {
	t.rowFrequencyCount = rows.period()/2 + 1
	t.frequencyCount = t.rowFrequencyCount * columns.period()
	t.rowForward = newMatrix(2*t.rowFrequencyCount, rows.inputSize, func(i, j int) float64 {
		return getRealMatrixEntry(rows.computeForwardCoefficient(i/2, j), i%2, 0)
	})
	t.columnForward = newMatrix(2*columns.period(), 2*columns.inputSize, func(i, j int) float64 {
		return getRealMatrixEntry(columns.computeForwardCoefficient(i/2, j%columns.inputSize), i%2, j/columns.inputSize)
	})
	outputWidth := columns.outputSize()
	t.columnInverse = newMatrix(2*outputWidth, 2*columns.period(), func(i, j int) float64 {
		return getRealMatrixEntry(columns.computeInverseCoefficient(i%outputWidth, j/2), i/outputWidth, j%2)
	})
	t.rowInverse = newMatrix(rows.outputSize(), 2*t.rowFrequencyCount, func(i, j int) float64 {
		multiplicity := 2.0 // The frequency also stands for its conjugate, unless it is self-conjugate.
		if j/2*2%rows.period() == 0 {
			multiplicity = 1
		}
		return multiplicity * getRealMatrixEntry(rows.computeInverseCoefficient(i, j/2), 0, j%2)
	})
	kernelSize := rows.Kernel
	t.kernelForward = newMatrix(4*t.frequencyCount, kernelSize*kernelSize, func(i, j int) float64 {
		frequency := i / 4
		rowFactor := rows.computeTwiddleFactor(frequency/columns.period(), j/kernelSize-padding)
		columnFactor := columns.computeTwiddleFactor(frequency%columns.period(), j%kernelSize-padding)
		return getRealMatrixEntry(rowFactor*columnFactor, i/2%2, i%2)
	})
	return t
}

// convolveSpectral convolves one member's x [H, W, C, B] as five matrix products: a Fourier transform
// along each image axis, a mix of channels at each frequency, and the two inverse transforms.
func convolveSpectral(l Layer, x, kernel, bias *Node) (*Node, layerPullback) {
	rows, columns := axis{l, x.Shape().Dim(0)}, axis{l, x.Shape().Dim(1)}
	inputChannels, outputChannels := x.Shape().Dim(2), l.Channels
	batchSize := x.Shape().Dim(3)
	t := newSpectralTransforms(rows, columns)

	kernelSpectrum := t.kernelForward.multiplyBlocks(TransposeAllAxes(kernel, 2, 3, 0, 1), 1)
	kernelSpectrum = Reshape(kernelSpectrum, t.frequencyCount, 2, 2, outputChannels, inputChannels)
	mix := Reshape(Transpose(kernelSpectrum, 2, 3), t.frequencyCount, 2*outputChannels, 2*inputChannels)
	spectrum := t.columnForward.multiplyBlocks(t.rowForward.multiplyBlocks(x, 1), t.rowFrequencyCount)
	spectrum = Reshape(spectrum, t.frequencyCount, 2*inputChannels, batchSize)
	mixed := Einsum("foi,fib->fob", mix, spectrum)
	z := t.rowInverse.multiplyBlocks(t.columnInverse.multiplyBlocks(mixed, t.rowFrequencyCount), 1)
	biases := Reshape(BroadcastToDims(Reshape(bias, outputChannels, 1), outputChannels, batchSize), 1, -1)
	z = Add(Reshape(z, -1, outputChannels*batchSize), biases)
	z = Reshape(z, rows.outputSize(), columns.outputSize(), outputChannels, batchSize)

	return z, func(dz *Node) (dx, dKernel, dBias *Node) {
		dMixed := t.rowInverse.transpose().multiplyBlocks(dz, 1)
		dMixed = t.columnInverse.transpose().multiplyBlocks(dMixed, t.rowFrequencyCount)
		dMixed = Reshape(dMixed, t.frequencyCount, 2*outputChannels, batchSize)
		// The real part at frequency zero is the sum over pixels.
		dBias = ReduceSum(Slice(dMixed, AxisElem(0), AxisRange(0, outputChannels)), 0, 2)
		dBias = MulScalar(dBias, rows.period()*columns.period())
		dMix := Reshape(Einsum("fob,fib->foi", dMixed, spectrum), t.frequencyCount, 2, outputChannels, 2, inputChannels)
		dKernel = t.kernelForward.transpose().multiplyBlocks(Transpose(dMix, 2, 3), 1)
		dKernel = TransposeAllAxes(Reshape(dKernel, l.Kernel, l.Kernel, outputChannels, inputChannels), 2, 3, 0, 1)
		dSpectrum := Einsum("fio,fob->fib", Transpose(mix, 1, 2), dMixed)
		dx = t.columnForward.transpose().multiplyBlocks(dSpectrum, t.rowFrequencyCount)
		dx = t.rowForward.transpose().multiplyBlocks(dx, 1)
		return Reshape(dx, x.Shape().Dimensions...), dKernel, dBias
	}
}

// axis is one spatial axis of a layer's input.
type axis struct {
	Layer
	inputSize int
}

// period is the length of the transform. One zero between repeats of the image pads both its ends.
func (a axis) period() int { return a.computePooledSize(a.inputSize) + 1 }

func (a axis) outputSize() int { return a.Side(a.inputSize) }

func (a axis) computeTwiddleFactor(frequency, position int) complex128 {
	return cmplx.Rect(1, 2*math.Pi*float64(frequency*position)/float64(a.period()))
}

// computeForwardCoefficient is the weight of a pixel in a frequency, after the pool.
func (a axis) computeForwardCoefficient(frequency, pixel int) complex128 {
	if a.Pool {
		return a.computeTwiddleFactor(-frequency, (pixel+1)/2) / 2
	}
	return a.computeTwiddleFactor(-frequency, pixel)
}

// computeInverseCoefficient is the weight of a frequency in an output pixel.
func (a axis) computeInverseCoefficient(pixel, frequency int) complex128 {
	return a.computeTwiddleFactor(frequency, pixel) / complex(float64(a.period()), 0)
}

// getRealMatrixEntry returns an entry of the 2×2 matrix that multiplies (real, imaginary) by z.
func getRealMatrixEntry(z complex128, row, column int) float64 {
	return [2][2]float64{{real(z), -imag(z)}, {imag(z), real(z)}}[row][column]
}

// matrix is a constant of the graph.
type matrix struct {
	rowCount, columnCount int
	values                []float32
}

func newMatrix(rowCount, columnCount int, getEntry func(i, j int) float64) matrix {
	m := matrix{rowCount, columnCount, make([]float32, rowCount*columnCount)}
	for i := range m.values {
		m.values[i] = float32(getEntry(i/columnCount, i%columnCount))
	}
	return m
}

// transpose lets a pullback multiply from the left too. Automatic differentiation would transpose the image instead.
func (m matrix) transpose() matrix {
	return newMatrix(m.columnCount, m.rowCount, func(i, j int) float64 { return float64(m.values[j*m.columnCount+i]) })
}

// multiplyBlocks reshapes x to [blockCount, m.columnCount, rest] and multiplies each block by m.
func (m matrix) multiplyBlocks(x *Node, blockCount int) *Node {
	if blockCount == 1 {
		constant := tensors.FromFlatDataAndDimensions(m.values, m.rowCount, m.columnCount)
		return Einsum("ij,jk->ik", Const(x.Graph(), constant), Reshape(x, m.columnCount, -1))
	}
	constant := tensors.FromFlatDataAndDimensions(
		slices.Repeat(m.values, blockCount),
		blockCount,
		m.rowCount,
		m.columnCount,
	)
	return Einsum("bij,bjk->bik", Const(x.Graph(), constant), Reshape(x, blockCount, m.columnCount, -1))
}
