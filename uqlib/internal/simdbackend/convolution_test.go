package simdbackend

import (
	"math"
	"testing"

	"github.com/gomlx/compute/gobackend"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// convolutionCase is a convolution of [batch, row, column, channel] images.
type convolutionCase struct {
	batchSize, inputChannels, outputChannels int
	imageSize, kernelSize                    [2]int
	padding                                  [][2]int
}

// compareWithPlain requires an error below 10⁻⁵ of the largest output, and returns the debug log.
func (c convolutionCase) compareWithPlain(t *rapid.T, set *instructionSet) string {
	outputDims := []int{c.batchSize, 0, 0, c.outputChannels}
	for axis, sides := range c.padding {
		outputDims[axis+1] = c.imageSize[axis] + sides[0] + sides[1] - c.kernelSize[axis] + 1
	}
	inputs := newRandomTensors(rapid.Uint64().Draw(t, "seed"),
		[]int{c.batchSize, c.imageSize[0], c.imageSize[1], c.inputChannels},
		[]int{c.kernelSize[0], c.kernelSize[1], c.inputChannels, c.outputChannels},
		[]int{1, 1, 1, c.outputChannels}, outputDims)
	applyEpilogue := drawEpilogue(t)
	build := func(inputs []*Node) []*Node {
		product := Convolve(inputs[0], inputs[1]).PaddingPerDim(c.padding).Done()
		return []*Node{applyEpilogue(product, inputs[2], inputs[3])}
	}
	expected := evaluateGraph(t, gobackend.GetBackend(), build, inputs...)[0]
	actual, log := evaluateWithKernels(t, set, build, inputs...)
	scale := 10.0
	for _, x := range expected {
		scale = max(scale, math.Abs(float64(x)))
	}
	require.InDeltaSlice(t, expected, actual[0], 1e-5*scale, log)
	return log
}

func drawPadding(t *rapid.T, maxPadding int) [][2]int {
	side := rapid.IntRange(0, maxPadding)
	return [][2]int{{side.Draw(t, "top"), side.Draw(t, "bottom")}, {side.Draw(t, "left"), side.Draw(t, "right")}}
}

// A kernel that is larger than the output is lowered as a kernel gradient.
func TestConvolutions(t *testing.T) {
	checkOnEachInstructionSet(t, func(t *rapid.T, set *instructionSet) {
		c := convolutionCase{
			batchSize:      drawSize(t, "batchSize", 20),
			inputChannels:  drawSize(t, "inputChannels", 20),
			outputChannels: drawSize(t, "outputChannels", 11),
			imageSize:      [2]int{drawSize(t, "height", 7), drawSize(t, "width", 7)},
			padding:        drawPadding(t, 2),
		}
		for axis, sides := range c.padding {
			c.kernelSize[axis] = drawSize(t, "kernelSize", c.imageSize[axis]+sides[0]+sides[1])
		}
		c.compareWithPlain(t, set)
	})
}
