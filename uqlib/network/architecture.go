// Package network is the paper's family of networks as GoMLX graphs: a convolutional trunk for
// images, dense layers with ReLU, and a linear head.
//
// A member's parameters are one flat vector. In shapes, K counts members, B rows of the batch,
// T targets and P parameters.
package network

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/deepuq/deepuq/uqlib/internal/conv"
)

// Convolution is a layer of the trunk: an optional average pool, a convolution with padding 1, and a ReLU.
type Convolution = conv.Layer

// Architecture fixes a network's layers.
type Architecture struct {
	// Input is [features] or [channels, height, width].
	Input []int         `json:"input"`
	Trunk []Convolution `json:"trunk,omitempty"`
	// Features is the number of values that precede an image in each row. They join the trunk's output.
	Features int `json:"features,omitempty"`
	// Hidden holds the widths of the dense layers.
	Hidden []int `json:"hidden"`
	// The head gives Outputs numbers for each of the Targets.
	Outputs int `json:"outputs"`
	Targets int `json:"targets"`
	// UseSkipConnection adds a linear function of the input to each target's first output.
	UseSkipConnection bool `json:"shortcut,omitempty"`
	// UseSiLU gives the dense layers SiLU, z·sigmoid(z), in place of ReLU.
	UseSiLU bool `json:"smooth,omitempty"`
	// UseInputScales multiplies each input of a table by a parameter (Holzmüller et al. 2024). Under weight decay, those
	// of irrelevant inputs shrink to zero.
	UseInputScales bool `json:"input_scales,omitempty"`
}

// PaperTrunk returns the paper's five convolutions for an input of the given shape, less those
// whose kernels do not fit the image. Tables get none.
func PaperTrunk(input []int) (trunk []Convolution) {
	if len(input) != 3 {
		return nil
	}
	side := min(input[1], input[2])
	for _, layer := range []Convolution{
		{Kernel: 7, Channels: 5},
		{Kernel: 7, Channels: 5},
		{Pool: true, Kernel: 5, Channels: 5},
		{Pool: true, Kernel: 3, Channels: 10},
		{Kernel: 3, Channels: 10},
	} {
		if layer.Side(side) >= 1 {
			trunk, side = append(trunk, layer), layer.Side(side)
		}
	}
	return trunk
}

// CompactTrunk returns 3×3 convolutions for images of the given shape, [channels, height, width], which may be of any
// size. Each after the first halves the image, until at most 16 pixels remain.
func CompactTrunk(input []int) []Convolution {
	const kernel, narrowChannels, wideChannels, maxFinalPixels = 3, 8, 16, 16
	trunk := []Convolution{{Kernel: kernel, Channels: narrowChannels}}
	for height, width := input[1], input[2]; height*width > maxFinalPixels; {
		layer := Convolution{Pool: true, Kernel: kernel, Channels: wideChannels}
		if len(trunk) == 1 {
			layer.Channels = narrowChannels
		}
		trunk = append(trunk, layer)
		height, width = layer.Side(height), layer.Side(width)
	}
	return trunk
}

// Role says what a parameter does.
type Role int

// The roles of parameters.
const (
	HiddenWeight Role = iota // Of a layer with a ReLU.
	HeadWeight
	SkipWeight
	Bias
	InputScale
)

// Block is a weight or a bias: a range of the flat vector.
type Block struct {
	// Shape is [out, in, row, column] for a kernel, [in, out] for a dense weight and [out] for a bias.
	Shape       []int
	Start, Size int
	// FanIn is the number of inputs to a unit of its layer.
	FanIn int
	Role  Role
}

// Blocks lists each layer's weight and bias in order, then the skip connection's weight and the input scales.
func (a Architecture) Blocks() (parameters []Block) {
	start := 0
	addBlock := func(role Role, fanIn int, shape ...int) {
		parameters = append(parameters, Block{shape, start, countElements(shape), fanIn, role})
		start += countElements(shape)
	}
	shape := a.Input
	for _, layer := range a.Trunk {
		fanIn := shape[0] * layer.Kernel * layer.Kernel
		addBlock(HiddenWeight, fanIn, layer.Channels, shape[0], layer.Kernel, layer.Kernel)
		addBlock(Bias, fanIn, layer.Channels)
		shape = []int{layer.Channels, layer.Side(shape[1]), layer.Side(shape[2])}
	}
	width := a.Features + countElements(shape)
	for _, next := range a.Hidden {
		addBlock(HiddenWeight, width, width, next)
		addBlock(Bias, width, next)
		width = next
	}
	addBlock(HeadWeight, width, width, a.Outputs*a.Targets)
	addBlock(Bias, width, a.Outputs*a.Targets)
	if a.UseSkipConnection {
		addBlock(SkipWeight, countElements(a.Input), countElements(a.Input), a.Targets)
	}
	if a.UseInputScales {
		addBlock(InputScale, 1, countElements(a.Input))
	}
	return parameters
}

// ParameterCount returns the length of the flat vector.
func (a Architecture) ParameterCount() int {
	parameters := a.Blocks()
	last := parameters[len(parameters)-1]
	return last.Start + last.Size
}

// InitializeWeights draws a member's starting parameters from U(±1/√fan_in), as the paper does. With useHeInit,
// the weights before a ReLU come from U(±√(6/fan_in)), which keeps the signal's variance from
// layer to layer. The skip connection starts at 0, and the input scales at 1.
func (a Architecture) InitializeWeights(random *rand.Rand, useHeInit bool) []float32 {
	values := make([]float32, 0, a.ParameterCount())
	for _, p := range a.Blocks() {
		bound := 1 / math.Sqrt(float64(p.FanIn))
		switch {
		case p.Role == InputScale:
			values = append(values, slices.Repeat([]float32{1}, p.Size)...)
			continue
		case p.Role == SkipWeight:
			bound = 0
		case p.Role == HiddenWeight && useHeInit:
			bound *= math.Sqrt(6)
		}
		for range p.Size {
			values = append(values, float32(bound*(2*random.Float64()-1)))
		}
	}
	return values
}

// MultiplicationCount returns the number of multiplications for one row.
func (a Architecture) MultiplicationCount() (count int) {
	blocks, shape := a.Blocks(), a.Input
	for i, layer := range a.Trunk {
		shape = []int{layer.Channels, layer.Side(shape[1]), layer.Side(shape[2])}
		count += blocks[2*i].Size * shape[1] * shape[2]
	}
	return count + a.ParameterCount() - blocks[2*len(a.Trunk)].Start
}

// RowWidth returns the number of input values in one row.
func (a Architecture) RowWidth() int { return a.Features + countElements(a.Input) }

// HiddenUnits returns the length of a dropout mask.
func (a Architecture) HiddenUnits() (units int) {
	for _, width := range a.Hidden {
		units += width
	}
	return units
}

// ApplyDropoutMask returns the parameters of a network whose hidden units are multiplied by a fixed mask.
func (a Architecture) ApplyDropoutMask(values, mask []float32) []float32 {
	maskedWeights, parameters := slices.Clone(values), a.Blocks()
	for layer, width := range a.Hidden {
		next := parameters[2*(len(a.Trunk)+layer+1)]
		for i := range next.Size {
			maskedWeights[next.Start+i] *= mask[i/next.Shape[1]]
		}
		mask = mask[width:]
	}
	return maskedWeights
}

func countElements(dims []int) int {
	n := 1
	for _, d := range dims {
		n = min(n*d, 1<<40) // Saturates above MaxParameterCount, before an overflow.
	}
	return n
}

// MaxParameterCount limits the size of a network.
const MaxParameterCount = 1 << 26

const maxDimension = 1 << 20

// Check reports inconsistent layer sizes, or more parameters than MaxParameterCount.
func (a Architecture) Check() error {
	sizes := slices.Concat(a.Input, a.Hidden, []int{a.Outputs, a.Targets})
	valid := len(a.Input) == 3 || len(a.Input) == 1 && len(a.Trunk) == 0
	valid = valid && (a.Features == 0 || a.Features > 0 && len(a.Trunk) > 0 && !a.UseSkipConnection)
	valid = valid && (!a.UseInputScales || len(a.Trunk) == 0)
	if valid && len(a.Trunk) > 0 {
		side := min(a.Input[1], a.Input[2])
		for _, layer := range a.Trunk {
			side = layer.Side(side)
			sizes = append(sizes, layer.Kernel-1, layer.Channels, side)
		}
	}
	if !valid || slices.Min(sizes) < 1 {
		return fmt.Errorf("invalid architecture %+v: every size must be positive, "+
			"and every kernel at least 2 and within its image", a)
	}
	if max(slices.Max(sizes), a.Features) > maxDimension ||
		a.ParameterCount() > MaxParameterCount || a.ParameterCount() < 1 {
		return fmt.Errorf("a network for inputs of shape %v would have over %d parameters: use smaller inputs or layers",
			a.Input, MaxParameterCount)
	}
	return nil
}
