package synth

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPoissonPixelsAreIntegerPhotonCounts(t *testing.T) {
	for _, pixel := range drawTestSplit(t, Spec{Source: Galaxies, Noise: Poisson, Sigma: 0.1}, 10).X {
		count := float64(pixel) * 100
		require.InDelta(t, math.Round(count), count, 1e-5)
	}
}

func TestPoissonIsNoiselessWhenPhotonFluxUnderflows(t *testing.T) {
	expected := drawTestSplit(t, Spec{Source: Galaxies, Noise: Poisson}, 10)
	assert.Equal(t, expected, drawTestSplit(t, Spec{Source: Galaxies, Noise: Poisson, Sigma: 1e-200}, 10))
}

func TestPoissonRejectsNegativePixels(t *testing.T) {
	_, err := Observe(Poisson, 0.1, 0, Galaxy{-1, 3, 0}.Example())
	assertOneLineError(t, err, "pixels of 0 or more")
}
