package synth

import (
	"math"
	"math/rand/v2"
)

// Heavy is heavy-tailed noise on the label, named "heavy": Student's t with 4 degrees of freedom, scaled to a
// standard deviation of σ_y.
var Heavy Noise = stagedNoise{name: "heavy", label: studentLabelNoise{}}

type studentLabelNoise struct{}

func (studentLabelNoise) computeSigma(_, level float64) float64 { return level }

// drawStandardized draws χ² with 4 degrees of freedom as twice the sum of two exponentials.
func (studentLabelNoise) drawStandardized(rng *rand.Rand) float64 {
	return rng.NormFloat64() / math.Sqrt(rng.ExpFloat64()+rng.ExpFloat64())
}

// integrateMoments substitutes u = z/√(2 + z²), whose density is ¾(1 − u²).
func (studentLabelNoise) integrateMoments(z float64) moments {
	u, v := math.Sincos(math.Atan(z / math.Sqrt2)) // v = √(1 − u²)
	return moments{mass: 0.5 + 0.75*u - 0.25*u*u*u, first: -v * v * v / (2 * math.Sqrt2), second: (1 + u*u*u) / 2}
}
