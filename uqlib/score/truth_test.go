package score

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
)

func TestAgainstTrueSigma(t *testing.T) {
	s, err := AgainstTrueSigma([]float64{1, 7}, []float64{2, 14})
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{10, 5, 2, 1}, []float64{s.RMS, s.TrueRMS, s.Ratio, s.RelativeError}, 1e-12)

	_, trueSigma, sigma := generateCalibratedRows(1000, 1)
	s, err = AgainstTrueSigma(trueSigma, sigma)
	require.NoError(t, err)
	assert.InDelta(t, stat.Correlation(trueSigma, sigma, nil), s.Correlation, 1e-12)

	s, err = AgainstTrueSigma(slices.Repeat([]float64{3.7}, 1000), sigma)
	require.NoError(t, err)
	assert.Zero(t, s.Correlation)
}
