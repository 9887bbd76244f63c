package score

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCoverageCountsRowsWithinTheHalfWidth(t *testing.T) {
	y, mean, sigma := []float64{1.64, -1.65, 0, 3}, make([]float64, 4), []float64{1, 1, 1, 2}
	actual, err := Coverage(y, mean, sigma, 0.9)
	require.NoError(t, err)
	assert.Equal(t, 0.75, actual)
	assert.Equal(t, 0.75, scoreAll(t, y, mean, sigma).Coverage90)
}

func TestIntervalCoverageIncludesItsBounds(t *testing.T) {
	actual, err := IntervalCoverage([]float64{0, 1, 2, 3}, []float64{0, 0, 0, 0}, []float64{2, 2, 2, 2})
	require.NoError(t, err)
	assert.Equal(t, 0.75, actual)
}
