package crossfit

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestSplitLeaksNoRowGroupOrTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o := Options{
			Groups:          append(rapid.SliceOfN(rapid.IntRange(0, 60), 20, 200).Draw(t, "groups"), 0, 1),
			FoldCount:       rapid.IntRange(1, 10).Draw(t, "foldCount"),
			HeldOutFraction: rapid.SampledFrom([]float64{0, 0.05, 0.1}).Draw(t, "fraction"),
			Seed:            rapid.Uint64().Draw(t, "seed"),
		}
		if rapid.Bool().Draw(t, "hasTimes") {
			time := rapid.OneOf(rapid.Float64Range(0, 1), rapid.SampledFrom([]float64{0, 1, math.NaN()}))
			o.Times = rapid.SliceOfN(time, len(o.Groups), len(o.Groups)).Draw(t, "times")
		}
		folds := Split(o)
		require.True(t, folds[len(folds)-1].Deployed)
		var heldOut []int
		for _, fold := range folds {
			require.NotEmpty(t, fold.Training)
			trainingGroups := SelectRows(o.Groups, fold.Training)
			for _, row := range fold.HeldOut {
				require.False(t, slices.Contains(trainingGroups, o.Groups[row]))
				isNotEarlier := func(other int) bool { return o.Times[other] >= o.Times[row] }
				require.True(t, fold.Deployed || !slices.ContainsFunc(fold.Training, isNotEarlier))
			}
			heldOut = append(heldOut, fold.HeldOut...)
		}
		slices.Sort(heldOut)
		require.NotEmpty(t, heldOut)
		require.Len(t, slices.Compact(slices.Clone(heldOut)), len(heldOut))
		if o.Times == nil && o.HeldOutFraction == 0 && o.FoldCount > 1 {
			require.Equal(t, RowIndices(len(o.Groups)), heldOut)
		}
	})
}

func TestSplitHoldsOutTheRequestedFraction(t *testing.T) {
	folds := Split(Options{Groups: RowIndices(1000), FoldCount: 3, HeldOutFraction: 0.05})
	require.Len(t, folds, 3)
	for _, fold := range folds {
		assert.Len(t, fold.HeldOut, 50)
		assert.Len(t, fold.Training, 950)
	}
	assert.Len(t, Split(Options{Groups: []int{0, 0, 1, 2}, FoldCount: 10}), 3)
}

func TestSplitChainsForwardInTime(t *testing.T) {
	folds := Split(Options{Groups: RowIndices(8), Times: []float64{7, 6, 5, 4, 3, 2, 1, math.NaN()}, FoldCount: 2})
	assert.Equal(t, []Fold{
		{Training: []int{4, 5, 6, 7}, HeldOut: []int{2, 3}},
		{Training: []int{2, 3, 4, 5, 6, 7}, HeldOut: []int{0, 1}},
		{Training: RowIndices(8), Deployed: true},
	}, folds)
}

func TestSplitKeepsTrainingRowsOfPanelData(t *testing.T) {
	o := Options{FoldCount: 5}
	for row := range 1000 {
		o.Groups, o.Times = append(o.Groups, row%10), append(o.Times, float64(row/10))
	}
	folds := Split(o)
	require.Len(t, folds, 6)
	assert.Len(t, folds[0].Training, 250)
	assert.Len(t, folds[0].HeldOut, 50)
}

func TestEpochRowsFillWholeBatchesWithTrainingRows(t *testing.T) {
	lists := EpochRows([]Fold{{Training: []int{1, 2, 3}}, {Training: []int{0, 4}}}, 2, 8)
	require.Len(t, lists, 4)
	for member, expected := range [][]int32{{1, 2, 3}, {1, 2, 3}, {0, 4}, {0, 4}} {
		assert.Len(t, lists[member], 320)
		assert.Equal(t, expected, slices.Compact(slices.Sorted(slices.Values(lists[member]))))
	}
}
