package score

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The width of a fraction's interval is known, with and without groups.
func TestBootstrapHasTheBinomialWidth(t *testing.T) {
	for _, rowCount := range []int{800, 50_000} {
		y, mean, sigma := generateCalibratedRows(rowCount, 3)
		actual, err := Bootstrap(y, mean, sigma, nil)
		require.NoError(t, err)
		p := actual.Estimate.Coverage90
		expectedWidth := 2 * 1.96 * math.Sqrt(p*(1-p)/float64(rowCount))
		assert.InEpsilon(t, expectedWidth, actual.Upper.Coverage90-actual.Lower.Coverage90, 0.12)
		assertScoresInDelta(t, scoreAll(t, y, mean, sigma), actual.Estimate, 1e-10)
		for i, lower := range actual.Lower.List() {
			assert.Less(t, lower.Value, actual.Upper.List()[i].Value, lower.Name)
		}
	}
}

func TestBootstrapDependsOnlyOnItsSeed(t *testing.T) {
	y, mean, sigma := generateCalibratedRows(100, 4)
	runBootstrap := func(seed uint64) Intervals {
		intervals, err := Bootstrap(y, mean, sigma, &BootstrapOptions{Seed: seed, Resamples: 50})
		require.NoError(t, err)
		return intervals
	}
	assert.Equal(t, runBootstrap(1), runBootstrap(1))
	assert.NotEqual(t, runBootstrap(1), runBootstrap(2))
}
