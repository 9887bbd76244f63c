package simdbackend

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestWinogradConvolution(t *testing.T) {
	checkOnEachInstructionSet(t, func(t *rapid.T, set *instructionSet) {
		c := convolutionCase{
			batchSize:      drawSize(t, "batchSize", 5),
			inputChannels:  6,
			outputChannels: rapid.IntRange(5, 7).Draw(t, "outputChannels"),
			imageSize:      [2]int{rapid.IntRange(17, 20).Draw(t, "height"), 11},
			kernelSize:     [2]int{rapid.IntRange(6, 7).Draw(t, "kernelRows"), 7},
			padding:        drawPadding(t, 3),
		}
		require.Contains(t, c.compareWithPlain(t, set), "Winograd convolution")
	})
}

// In a kernel gradient the batch is the input channels, and the output has the size of the kernel.
func TestWinogradKernelGradient(t *testing.T) {
	checkOnEachInstructionSet(t, func(t *rapid.T, set *instructionSet) {
		c := convolutionCase{
			batchSize:      7,
			inputChannels:  rapid.IntRange(4, 7).Draw(t, "inputChannels"),
			outputChannels: rapid.IntRange(6, 7).Draw(t, "outputChannels"),
			imageSize:      [2]int{rapid.IntRange(20, 23).Draw(t, "height"), 11},
			padding:        drawPadding(t, 3),
		}
		for axis, sides := range c.padding {
			c.kernelSize[axis] = c.imageSize[axis] + sides[0] + sides[1] + 1 - rapid.IntRange(6, 7).Draw(t, "outputSize")
		}
		require.Contains(t, c.compareWithPlain(t, set), "Winograd kernel gradient")
	})
}
