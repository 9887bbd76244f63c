package preprocess

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"
)

func TestScalerStandardizesAndKeepsOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.OneOf(rapid.Float64Range(-1e150, 1e150), rapid.Float64Range(0, 1), rapid.Just(-9999.0))
		values := slices.Sorted(slices.Values(rapid.SliceOfN(value, 2, 50).Draw(t, "values")))
		s := rapid.SampledFrom([]func([]float64) Scaler{fitColumnScaler, fitPixelScaler}).Draw(t, "kind")(values)
		scaled := s.scaleAll(values)
		mean, sd := stat.PopMeanStdDev(scaled, nil)
		require.True(t, slices.IsSorted(scaled))
		require.InDelta(t, 0, mean, 1e-9)
		if s.Knee > 0 {
			require.InDelta(t, 1, sd, 1e-9)
		}
	})
}

func TestUnscaleInvertsScale(t *testing.T) {
	s := fitColumnScaler([]float64{1, 2, 3, 4, 5})
	for _, v := range []float64{-1e6, -20, 2.5, 1e4} {
		assert.InEpsilon(t, v, s.unscale(s.scale(v)), 1e-12)
	}
}

func TestFindInlierRange(t *testing.T) {
	for name, c := range map[string]struct {
		extra        []float64
		expectedHigh float64
	}{
		"one outlier on each side": {[]float64{-1e5, 1e9}, 199},
		"a second cluster":         {slices.Repeat([]float64{1e6, 2e6}, 20), 2e6},
		"a tail with no gap":       {[]float64{1000, 5000, 30000}, 30000},
	} {
		values := c.extra
		for i := range 200 {
			values = append(values, float64(i))
		}
		low, high := findInlierRange(values, sortDistinct(values))
		assert.Zero(t, low, name)
		assert.InEpsilon(t, c.expectedHigh, high, 1e-12, name)
	}
}
