package synth

import (
	"math"
	"math/rand/v2"
)

// Output is the paper's output injection, named "output": it adds N(0, σ_y²) to the label.
var Output Noise = stagedNoise{name: "output", label: gaussianLabelNoise{}}

type gaussianLabelNoise struct{}

func (gaussianLabelNoise) computeSigma(_, level float64) float64   { return level }
func (gaussianLabelNoise) drawStandardized(rng *rand.Rand) float64 { return rng.NormFloat64() }

func (gaussianLabelNoise) integrateMoments(z float64) moments {
	// Most bin edges lie outside this range, where the result differs negligibly from its limit.
	const minZ, maxZ = -12, 9
	switch {
	case z > maxZ:
		return moments{mass: 1, second: 1}
	case z < minZ:
		return moments{}
	}
	mass := math.Erfc(-z/math.Sqrt2) / 2
	density := math.Exp(-z*z/2) / (math.Sqrt2 * math.SqrtPi)
	return moments{mass: mass, first: -density, second: mass - z*density}
}
