package synth

import "math/rand/v2"

// Input is the paper's input injection, named "input". It keeps the label clean and adds N(0, σ_x²) to each measured
// input, with the σ_x that propagates to σ_y: σ_y/|m| for lines and σ_y/32 for galaxies.
// The source must be a [Propagator].
var Input Noise = stagedNoise{name: "input", input: gaussianInputNoise{}}

type gaussianInputNoise struct{}

func (gaussianInputNoise) addToInput(rng *rand.Rand, e *Example, level float64) error {
	measured, sigmaX, err := e.resolveInputNoise(level)
	if err != nil {
		return err
	}
	addGaussianNoise(rng, measured, sigmaX)
	return nil
}
