package data_test

import (
	"flag"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deepuq/deepuq/uqlib/data"
)

// The property tests draw the same cases on every run.
var _ = flag.Set("rapid.seed", "1")

func ExampleSet() {
	set := data.Set{Shape: []int{2}, X: []float32{1, 2, 3, 4, 5, 6}, Y: []float32{10, 20, 30}}
	fmt.Println(set.Len(), set.Input(1), set.Labels(0), set.Rows([]int{2, 0}).X)
	// Output: 3 [3 4] [10 20 30] [5 6 1 2]
}

func ExampleFromColumns() {
	set := data.FromColumns([]float64{1, 2, 3}, []float64{10, 20, 30})
	fmt.Println(set.Shape, set.X, set.Column(1))
	// Output: [2] [1 10 2 20 3 30] [10 20 30]
}

func TestInvalidColumnsPanic(t *testing.T) {
	assert.PanicsWithValue(t, "data.FromColumns: column 2 has 1 values, but column 1 has 2", func() {
		data.FromColumns([]float64{1, 2}, []float64{3})
	})
	assert.Panics(t, func() { data.FromColumns([]float64{1, 2}).Column(1) })
}

func TestDimensions(t *testing.T) {
	type dimensions struct{ width, rowCount, targetCount int }
	for expected, set := range map[dimensions]data.Set{
		{1, 0, 0}:  {},
		{0, 0, 0}:  {Shape: []int{0}},
		{3, 2, 0}:  {Shape: []int{3}, X: make([]float32, 6)},
		{24, 5, 2}: {Shape: []int{2, 3, 4}, X: make([]float32, 120), Y: make([]float32, 10)},
	} {
		assert.Equal(t, expected, dimensions{set.Width(), set.Len(), set.Targets()})
	}
}

func TestRowsCopiesInputsWithTheirLabels(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rowCount := rapid.IntRange(1, 20).Draw(t, "rowCount")
		width := rapid.IntRange(1, 5).Draw(t, "width")
		targetCount := rapid.IntRange(0, 3).Draw(t, "targetCount")
		set := data.Set{Shape: []int{width}}
		for row := range rowCount {
			for column := range width {
				set.X = append(set.X, float32(10*row+column))
			}
			for target := range targetCount {
				set.Y = append(set.Y, float32(-10*row-target))
			}
		}
		indices := rapid.SliceOfN(rapid.IntRange(0, rowCount-1), 1, 30).Draw(t, "indices")
		subset := set.Rows(indices)
		clear(set.X)
		clear(set.Y)
		require.NoError(t, subset.Check())
		require.Equal(t, len(indices), subset.Len())
		require.Equal(t, targetCount, subset.Targets())
		for i, row := range indices {
			for column, actual := range subset.Input(i) {
				require.Equal(t, float32(10*row+column), actual)
			}
			for target := range targetCount {
				require.Equal(t, float64(-10*row-target), subset.Labels(target)[i])
			}
		}
	})
}

func TestCheckRejectsInvalidSets(t *testing.T) {
	nan, negativeInf := float32(math.NaN()), float32(math.Inf(-1))
	ones := []float32{1, 1, 1, 1}
	for expected, set := range map[string]data.Set{
		"shape is []":              {X: ones},
		"shape is [2 2]":           {Shape: []int{2, 2}, X: ones},
		"at least 1":               {Shape: []int{1, -2, -2}, X: ones},
		"no examples":              {Shape: []int{2}},
		"4 input values and 0":     {Shape: []int{5}, X: ones},
		"4 input values and 3":     {Shape: []int{2}, X: ones, Y: ones[:3]},
		"row 2 has the input NaN":  {Shape: []int{2}, X: []float32{1, 2, nan, 4}},
		"row 1 has the label -Inf": {Shape: []int{2}, X: ones, Y: []float32{1, negativeInf, 3, 4}},
	} {
		assert.ErrorContains(t, set.Check(), expected)
	}
}
