package figure

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

func TestEstimateDensityMatchesGaussian(t *testing.T) {
	values := generateGaussianQuantiles(100_000)
	actual := estimateDensity(values, newSortedSample(values), axis{min: -5, max: 5})
	for i, x := range floats.Span(make([]float64, len(actual)), -5, 5) {
		require.InDelta(t, math.Exp(-x*x/2), actual[i], 0.01, "x = %g", x)
	}
}
