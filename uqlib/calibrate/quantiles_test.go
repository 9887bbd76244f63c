package calibrate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestConformalQuantilesUseOrderStatistics(t *testing.T) {
	for rowCount, expectedRank := range map[int]int{19: 1, 38: 1, 39: 2, 100: 5, 9999: 500} {
		probits := make([]float64, rowCount)
		for i := range probits {
			probits[i] = float64(rowCount - i)
		}
		iso, err := FitConformalQuantiles(probits)
		require.NoError(t, err)
		assert.InDelta(t, expectedRank, iso.Inverse(Probit(0.05)), 1e-9)
		assert.InDelta(t, rowCount+1-expectedRank, iso.Inverse(Probit(0.95)), 1e-9)
		_, tailSlope := iso.Forward(iso.Inverse(-5))
		assert.InDelta(t, 1, tailSlope, 1e-9)
	}
}

func TestConformalQuantilesAreStrictlyIncreasing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tiedProbits := rapid.SliceOfN(rapid.SampledFrom([]float64{-7, 0, 7}), 9, 3000).Draw(t, "probits")
		iso, err := FitConformalQuantiles(tiedProbits)
		require.NoError(t, err)
		require.NoError(t, iso.Check())
	})
}

func TestWithoutNarrowingKeepsOnlyOutwardMoves(t *testing.T) {
	iso := Isotonic{Predicted: []float64{-9, -1, 3, 4}, Calibrated: []float64{-5, -2, 2, 5}}
	assert.Equal(t, []float64{-9, -2, 3, 5}, iso.WithoutNarrowing().Predicted)
}
