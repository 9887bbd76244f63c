package synth

import (
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// Poisson is photon noise on pixels, named "poisson". It keeps the label clean and replaces each pixel with a Poisson
// count of photons of flux σ_y² each, so that the sum of an image of flux f has the error σ_y·√f.
// The source must generate images.
var Poisson Noise = stagedNoise{name: "poisson", input: poissonInputNoise{}}

// maxPhotonCount is the expected count above which a pixel's noise is smaller than its float32 rounding.
const maxPhotonCount = 1e15

type poissonInputNoise struct{}

func (poissonInputNoise) addToInput(rng *rand.Rand, e *Example, level float64) error {
	if len(e.Source.Shape()) != 3 {
		return fmt.Errorf("poisson noise counts photons in pixels, and data set %q has none: use 2d data, or another noise",
			e.Source.Name())
	}
	photonFlux := level * level
	for i, pixel := range e.X {
		if pixel < 0 {
			return fmt.Errorf("data set %q has the pixel %v: poisson noise needs pixels of 0 or more", e.Source.Name(), pixel)
		}
		if expectedCount := pixel / photonFlux; expectedCount < maxPhotonCount {
			e.X[i] = photonFlux * distuv.Poisson{Lambda: expectedCount, Src: rng}.Rand()
		}
	}
	return nil
}
