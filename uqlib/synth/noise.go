package synth

import (
	"math"
	"math/rand/v2"
)

// stagedNoise implements every built-in noise: a stage on the label that depends only on the clean label, then a stage
// on the input. Either may be nil. Separate stages let a draw be rejected before its input is computed, and let the
// true σ be computed.
type stagedNoise struct {
	name  string
	label labelNoise
	input inputNoise
}

// labelNoise adds σ·z to the label, where z has mean 0 and variance 1.
type labelNoise interface {
	computeSigma(cleanLabel, level float64) float64
	drawStandardized(rng *rand.Rand) (z float64)
	// integrateMoments returns the integrals of 1, z and z² times the density, from −∞ to z.
	integrateMoments(z float64) moments
}

type inputNoise interface {
	addToInput(rng *rand.Rand, e *Example, level float64) error
}

// Both is [Output] and [Input] together, named "both". Each has the level σ_y/√2, so that their total is σ_y.
var Both Noise = stagedNoise{name: "both", label: gaussianLabelNoise{}, input: gaussianInputNoise{}}

func (n stagedNoise) Name() string { return n.name }

func (n stagedNoise) Add(rng *rand.Rand, e *Example, sigmaY float64) error {
	e.Y = n.addToLabel(rng, e.Y, sigmaY)
	return n.addToInput(rng, e, sigmaY)
}

// computeStageLevel returns the level of each stage, such that their variances sum to sigmaY².
func (n stagedNoise) computeStageLevel(sigmaY float64) float64 {
	if n.label != nil && n.input != nil {
		return sigmaY / math.Sqrt2
	}
	return sigmaY
}

func (n stagedNoise) addToLabel(rng *rand.Rand, cleanLabel, sigmaY float64) float64 {
	if n.label == nil {
		return cleanLabel
	}
	return cleanLabel + n.label.computeSigma(cleanLabel, n.computeStageLevel(sigmaY))*n.label.drawStandardized(rng)
}

func (n stagedNoise) addToInput(rng *rand.Rand, e *Example, sigmaY float64) error {
	if n.input == nil {
		return nil
	}
	return n.input.addToInput(rng, e, n.computeStageLevel(sigmaY))
}
