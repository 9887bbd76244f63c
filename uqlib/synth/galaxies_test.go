package synth

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"
)

func drawArbitraryGalaxy(t *rapid.T) Galaxy {
	return Galaxy{
		Amplitude: maxAmplitude,
		Radius:    rapid.Float64Range(minRadius, maxRadius).Draw(t, "radius"),
		Angle:     rapid.Float64Range(-maxAngle, maxAngle).Draw(t, "angle"),
	}
}

func TestInterpolatedFluxMatchesRenderedFlux(t *testing.T) {
	for _, size := range []int{32, 33, 64} {
		interpolateFlux := galaxies{size}.newFluxInterpolator()
		rapid.Check(t, func(t *rapid.T) {
			galaxy := drawArbitraryGalaxy(t)
			assert.InEpsilon(t, floats.Sum(renderGalaxy(size, galaxy)), interpolateFlux(galaxy), 1e-8)
		})
	}
}

func TestSymmetriesRotateAndReflectGalaxies(t *testing.T) {
	// The tolerances are fractions of the brightest pixel.
	for size, tolerance := range map[int]float64{32: 0.004, 33: 1e-12} {
		symmetries := Spec{Source: galaxies{size}}.Symmetries()
		rapid.Check(t, func(t *rapid.T) {
			galaxy := drawArbitraryGalaxy(t)
			image := renderGalaxy(size, galaxy)
			// Consecutive symmetries differ by a rotation of π, under which a galaxy is invariant.
			angles := []float64{galaxy.Angle, -galaxy.Angle, math.Pi/2 - galaxy.Angle, math.Pi/2 + galaxy.Angle}
			for k, permutation := range symmetries {
				expected := renderGalaxy(size, Galaxy{galaxy.Amplitude, galaxy.Radius, angles[k/2]})
				actual := make([]float64, len(expected))
				for i, sourceIndex := range permutation {
					actual[i] = image[sourceIndex]
				}
				if size%2 == 0 {
					// The first corner is a fixed point, and the blur propagates its error to its neighbours.
					for _, i := range []int{0, 1, size, size + 1} {
						actual[i] = expected[i]
					}
				}
				assert.LessOrEqual(t, floats.Distance(expected, actual, math.Inf(1)), tolerance*floats.Max(expected))
			}
		})
	}
}

func TestSymmetriesArePermutations(t *testing.T) {
	identity := make([]int32, GalaxySize*GalaxySize)
	for i := range identity {
		identity[i] = int32(i)
	}
	symmetries := Spec{Source: Galaxies, Noise: Input}.Symmetries()
	require.Len(t, symmetries, 8)
	assert.Equal(t, identity, symmetries[0])
	for k, permutation := range symmetries {
		assert.Equal(t, identity, slices.Sorted(slices.Values(permutation)), "symmetry %d", k)
	}
}
