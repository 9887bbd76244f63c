package synth

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

// The expected values come from a separate computation on a fixed 361 × 121 grid, with 500 other images.
func TestTruthOfNoisyGalaxiesMatchesReference(t *testing.T) {
	for level, expected := range map[float64]float64{0.01: 0.0063, 0.05: 0.0307, 0.1: 0.0603} {
		spec := Spec{Source: Galaxies, Noise: Input, Sigma: level}
		_, sigma := requireTruth(t, spec, drawTestSplit(t, spec, 500))
		assert.InEpsilon(t, expected, computeRMS(sigma), 0.025)
	}
}

func TestTruthOfNoisyGalaxiesMatchesSimulation(t *testing.T) {
	for _, noise := range []Noise{Input, Both, Poisson} {
		for _, level := range []float64{0.01, 0.1} {
			spec := Spec{Source: Galaxies, Noise: noise, Sigma: level}
			t.Run(formatSpec(spec), func(t *testing.T) {
				simulator := newTruthSimulator(spec)
				// A faint galaxy, one near the maximum amplitude, and one near the maximum label, radius and angle.
				for _, galaxy := range []Galaxy{{0.001, 4, 0.4}, {0.00995, 3, -1}, {0.0039, 9.9, 1.48}} {
					noisy, err := Observe(noise, level, 1, galaxy.Example())
					require.NoError(t, err)
					simulator.assertTruth(t, noisy[0].X, sampleFluxes(spec, galaxy, noisy[0].X))
				}
			})
		}
	}
}

// listNeighborShapes returns a grid of unit-amplitude galaxies around trueGalaxy. Its bounds are those of the prior,
// or far in the tails of the posterior.
func listNeighborShapes(trueGalaxy Galaxy, signalToNoise float64) (shapes []Galaxy) {
	width := 9 / signalToNoise
	angles := computeMidpoints(max(trueGalaxy.Angle-2*width, -1.5), min(trueGalaxy.Angle+2*width, 1.5), 24)
	if 2*width > 0.14 { // The posterior may wrap around the excluded angles near the vertical.
		angles = computeMidpoints(-1.5, 1.5, 36)
	}
	radii := computeMidpoints(max(trueGalaxy.Radius*(1-width), 1), min(trueGalaxy.Radius*(1+width), 10), 40)
	for _, radius := range radii {
		for _, angle := range angles {
			shapes = append(shapes, Galaxy{1, radius, angle})
		}
	}
	return shapes
}

// sampleFluxes yields fluxes near that of trueGalaxy, weighted by the likelihood of the noisy image x.
// It renders every shape, without interpolation.
func sampleFluxes(spec Spec, trueGalaxy Galaxy, x []float64) weightedLabels {
	const amplitudeCount = 1000
	trueFlux, observedFlux := trueGalaxy.Flux(), floats.Sum(x)
	level := spec.Noise.(stagedNoise).computeStageLevel(spec.Sigma)
	signalToNoise := floats.Norm(trueGalaxy.Image(), 2) * 32 / level
	if spec.Noise == Poisson {
		signalToNoise = math.Sqrt(trueFlux) / level
	}
	return func(yield func(flux, logWeight float64) bool) {
		rng := newRandomStream(1, "fluxes")
		for _, shape := range listNeighborShapes(trueGalaxy, signalToNoise) {
			image := shape.Image()
			unitFlux := floats.Sum(image)
			squaredNorm, projection := floats.Dot(image, image), floats.Dot(image, x)
			var logProjection float64
			for i, pixel := range x {
				if spec.Noise == Poisson && pixel > 0 {
					logProjection += pixel * math.Log(image[i])
				}
			}
			low, high := max(trueFlux-7*level, 0)/unitFlux, min((trueFlux+7*level)/unitFlux, 0.01)
			for i := 0; i < amplitudeCount && low < high; i++ {
				amplitude := low + (high-low)*(float64(i)+rng.Float64())/amplitudeCount
				// The log-likelihood times level².
				scaledLog := (amplitude*projection - amplitude*amplitude*squaredNorm/2) * 1024
				if spec.Noise == Poisson {
					scaledLog = observedFlux*math.Log(amplitude) + logProjection - amplitude*unitFlux
				}
				if !yield(amplitude*unitFlux, scaledLog/(level*level)+math.Log(high-low)) {
					return
				}
			}
		}
	}
}
