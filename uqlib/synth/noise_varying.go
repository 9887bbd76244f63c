package synth

import "math"

// Varying is heteroscedastic Gaussian noise on the label, named "varying". Its σ is σ_y·(1 + 3·|f|)/√19, where f is
// the clean label. From f = 0 to 2 it grows sevenfold, with a root mean square of σ_y.
var Varying Noise = stagedNoise{name: "varying", label: varyingLabelNoise{}}

type varyingLabelNoise struct{ gaussianLabelNoise }

func (varyingLabelNoise) computeSigma(cleanLabel, level float64) float64 {
	const meanSquare = 19 // Of 1 + 3·f over f in [0, 2].
	return level * (1 + 3*math.Abs(cleanLabel)) / math.Sqrt(meanSquare)
}
