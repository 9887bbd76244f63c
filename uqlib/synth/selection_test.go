package synth

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"
)

func TestBinsHaveEqualCounts(t *testing.T) {
	specs := slices.DeleteFunc(listBuiltInSpecs(0), func(s Spec) bool { return s.Source == Wave })
	rapid.Check(t, func(t *rapid.T) {
		spec := rapid.SampledFrom(specs).Draw(t, "spec")
		rowCount := rapid.IntRange(1, 120).Draw(t, "rowCount")
		spec.Sigma = rapid.Float64Range(0, 10).Draw(t, "sigma")
		spec.Seed = rapid.Uint64().Draw(t, "seed")
		set := drawTestSplit(t, spec, rowCount)
		counts := make([]int, 10)
		for _, y := range set.Labels(0) {
			require.True(t, y >= 0 && y < 2, "label %v", y)
			counts[int(y*5)]++
		}
		assert.Equal(t, rowCount, set.Len())
		assert.Equal(t, rowCount/10, slices.Min(counts))
		assert.Equal(t, (rowCount+9)/10, slices.Max(counts))
	})
}

func TestSelectionTruncatesOutputNoise(t *testing.T) {
	set := drawTestSplit(t, Spec{Sigma: 0.1}, 100_000)
	var labelsAtZero, residualsAboveLimit []float64
	for i, y := range set.Labels(0) {
		switch cleanLabel := float64(set.Input(i)[0] * set.Input(i)[1]); {
		case cleanLabel == 0:
			labelsAtZero = append(labelsAtZero, y)
		case cleanLabel > 2:
			residualsAboveLimit = append(residualsAboveLimit, y-cleanLabel)
		}
	}
	halfNormalMean := 0.1 * math.Sqrt(2/math.Pi)
	assert.InDelta(t, halfNormalMean, stat.Mean(labelsAtZero, nil), 0.007)
	require.GreaterOrEqual(t, len(residualsAboveLimit), 1000)
	assert.Negative(t, floats.Max(residualsAboveLimit))
}
