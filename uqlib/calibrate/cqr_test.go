package calibrate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCQRBoundsNeverCross(t *testing.T) {
	cqr, err := FitCQR([]float64{0, 0, 0}, []float64{-5, -5, -5}, []float64{5, 5, 5})
	require.NoError(t, err)
	lower, upper, err := cqr.Interval([]float64{0, 0}, []float64{2, 20}, 0.5)
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 5}, lower)
	assert.Equal(t, []float64{1, 15}, upper)
}
