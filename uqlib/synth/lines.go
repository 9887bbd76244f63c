package synth

import (
	"math"
	"math/rand/v2"
)

// Lines is the paper's 0D data, named "0d". The input is (x, m) and the label is y = m·x, with the slope m
// uniform in [0.1, 0.4] and x one of 100 evenly spaced values in [0, 10]. Input noise applies only to x.
// Labels are selected to be uniform in [0, 2). The default sizes are 90,000, 10,000 and 10,000.
var Lines Source = lines{}

const (
	linePointCount     = 100
	lineLength         = 10.0
	minSlope, maxSlope = 0.1, 0.4
)

type lines struct{}

func (lines) Name() string                         { return "0d" }
func (lines) Shape() []int                         { return []int{2} }
func (lines) Sizes() (train, validation, test int) { return 90_000, 10_000, 10_000 }
func (lines) LabelRange() (low, high float64)      { return 0, paperLabelLimit }
func (lines) Label(x []float64) float64            { return x[0] * x[1] }

func (lines) Measured(x []float64) (measured []float64, slope float64) { return x[:1], math.Abs(x[1]) }

func (l lines) Draw(rng *rand.Rand, x []float64) float64 {
	x[0] = computeLineX(rng.IntN(linePointCount))
	x[1] = drawUniform(rng, minSlope, maxSlope)
	return l.Label(x)
}

// Line returns the 100 clean points of [Lines] with the given slope, in increasing order of x.
func Line(slope float64) []Example {
	points := make([]Example, linePointCount)
	for i := range points {
		x := []float64{computeLineX(i), slope}
		points[i] = Example{Source: Lines, X: x, Y: lines{}.Label(x)}
	}
	return points
}

func computeLineX(index int) float64 { return lineLength * float64(index) / (linePointCount - 1) }
