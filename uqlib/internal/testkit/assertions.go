package testkit

import (
	"math"

	"github.com/stretchr/testify/require"
)

// RequireClose requires actual to equal expected to within relativeTolerance times expected's largest magnitude.
func RequireClose[E, A float32 | float64](
	t require.TestingT, expected []E, actual []A, relativeTolerance float64, msgAndArgs ...any,
) {
	if h, ok := t.(interface{ Helper() }); ok {
		h.Helper()
	}
	require.Len(t, actual, len(expected), msgAndArgs...)
	maxMagnitude := 0.0
	for _, value := range expected {
		maxMagnitude = max(maxMagnitude, math.Abs(float64(value)))
	}
	require.False(t, math.IsNaN(maxMagnitude), msgAndArgs...)
	require.InDeltaSlice(t, expected, actual, relativeTolerance*maxMagnitude, msgAndArgs...)
}
