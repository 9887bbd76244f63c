package score

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func describeBins(bins []Bin) (descriptions []string) {
	for _, bin := range bins {
		descriptions = append(descriptions, fmt.Sprint(bin.Label, ": ", bin.Indices))
	}
	return descriptions
}

func TestBinValues(t *testing.T) {
	for name, c := range map[string]struct {
		values   []float64
		expected []string
	}{
		"equal sizes":  {[]float64{6, 5, 4, 3, 2, 1}, []string{"1 to 2: [4 5]", "3 to 4: [2 3]", "5 to 6: [0 1]"}},
		"few distinct": {[]float64{1, 1, 1, 1, 2, 3}, []string{"1: [0 1 2 3]", "2: [4]", "3: [5]"}},
		"long tie":     {[]float64{0, 0, 0, 0, 1, 2, 3, 4}, []string{"0: [0 1 2 3]", "1 to 2: [4 5]", "3 to 4: [6 7]"}},
		"missing":      {[]float64{math.NaN(), 1}, []string{"1: [1]", "(missing): [0]"}},
		"large offset": {[]float64{2460000.1, 2460000.2}, []string{"2460000.1: [0]", "2460000.2: [1]"}},
	} {
		bins, err := BinValues(c.values, 3)
		require.NoError(t, err)
		assert.Equal(t, c.expected, describeBins(bins), name)
	}
}

func TestBinValuesPartitionsTheRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.Map(rapid.IntRange(0, 20), func(i int) float64 { return float64(i) })).Draw(t, "values")
		binCount := rapid.IntRange(1, 8).Draw(t, "binCount")
		bins, err := BinValues(values, binCount)
		require.NoError(t, err)
		assert.LessOrEqual(t, len(bins), binCount)
		rowCount := 0
		for i, bin := range bins {
			members := selectRows(values, bin.Indices)
			assert.Equal(t, []float64{slices.Min(members), slices.Max(members)}, []float64{*bin.Min, *bin.Max})
			assert.True(t, i == 0 || *bins[i-1].Max < *bin.Min)
			rowCount += len(members)
		}
		assert.Equal(t, len(values), rowCount)
	})
}

func TestBinLabels(t *testing.T) {
	assert.Equal(t, []string{"a: [2]", "b: [0 3]", "(missing): [1]"}, describeBins(BinLabels([]string{"b", "", "a", "b"})))

	labels := []string{"z", "z"}
	for i := range MaxLabelBins + 1 {
		labels = append(labels, fmt.Sprintf("k%02d", i))
	}
	assert.Equal(t, []string{"z: [0 1]", "(2 more): [31 32]"}, describeBins(BinLabels(labels))[MaxLabelBins-1:])
}
