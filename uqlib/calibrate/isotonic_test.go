package calibrate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestIsotonicGivesTiesTheirMeanRank(t *testing.T) {
	iso, err := FitIsotonic(newStandardRows(Probit(0.2), Probit(0.2), Probit(0.6)))
	require.NoError(t, err)
	for predicted, expected := range map[float64]float64{0: 0, 0.2: 1.5 / 4, 0.6: 3.0 / 4, 1: 1} {
		actual, err := iso.Probability(predicted)
		require.NoError(t, err)
		assert.InDelta(t, expected, actual, 1e-12)
	}
}

func TestIsotonicIsMonotonicWithinUnitInterval(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		y := rapid.SliceOf(rapid.Float64Range(-50, 50)).Draw(t, "y")
		iso, err := FitIsotonic(newStandardRows(append(y, -1, 1)...))
		require.NoError(t, err)
		previous := 0.0
		for percent := range 101 {
			probability, err := iso.Probability(float64(percent) / 100)
			require.NoError(t, err)
			require.GreaterOrEqual(t, probability, previous)
			previous = probability
		}
		require.LessOrEqual(t, previous, 1.0)
	})
}
