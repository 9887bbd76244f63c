package calibrate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScaleDoublesHalvedSigma(t *testing.T) {
	scale, err := FitScale(drawRows(5000, 1, newGaussianNoise(2)))
	require.NoError(t, err)
	assert.InDelta(t, 2, scale.Factor, 0.06)
	y, mean, sigma := drawRows(5000, 2, newGaussianNoise(2))
	measureCoverage := newCoverageMeter(t, y)
	assert.InDelta(t, 0.589, measureCoverage(Scale{Factor: 1}.Interval(mean, sigma, 0.9)), 0.02)
	assert.InDelta(t, 0.9, measureCoverage(scale.Interval(mean, sigma, 0.9)), 0.02)
}
