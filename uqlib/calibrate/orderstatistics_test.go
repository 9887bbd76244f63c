package calibrate

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// newRankConformal returns the conformal calibration whose scores equal their ranks.
func newRankConformal(rowCount int) Conformal {
	scores := make([]float64, rowCount)
	for i := range scores {
		scores[i] = float64(rowCount - i)
	}
	return Conformal{newOrderStatistics(scores)}
}

func TestConformalRank(t *testing.T) {
	for _, test := range []struct {
		rowCount        int
		level, expected float64
	}{
		{6, 0.8, 6}, {19, 0.9, 18}, {9, 0.9, 9}, {99, 0.07, 7}, {99, 0.55, 55}, {2, 2.0 / 3, 2},
		{9, math.Nextafter(0.3, 1), 3}, {5, 1e-20, 1},
	} {
		actual, err := newRankConformal(test.rowCount).Quantile(test.level)
		require.NoError(t, err)
		assert.InDelta(t, test.expected, actual, 0)
	}
}

func TestRankIsExactOrConservative(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rowCount := rapid.IntRange(1, 20_000).Draw(t, "rowCount")
		conformal := newRankConformal(rowCount)
		for _, denominator := range []int{storedLevelCount, 99_991} {
			numerator := rapid.IntRange(1, denominator-1).Draw(t, "numerator")
			level := float64(numerator) / float64(denominator)
			expected := ((rowCount+1)*numerator + denominator - 1) / denominator
			actual, err := conformal.Quantile(level)
			require.Equal(t, expected > rowCount, err != nil)
			require.Equal(t, rowCount < MinRows(level), err != nil)
			if err != nil {
				continue
			}
			tolerance := 0
			if denominator != storedLevelCount && rowCount >= storedLevelCount {
				tolerance = rowCount/storedLevelCount + 1
			}
			require.GreaterOrEqual(t, int(actual), expected)
			require.LessOrEqual(t, int(actual), expected+tolerance)
		}
	})
}
