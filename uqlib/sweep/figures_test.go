package sweep_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/sweep"
)

func TestSpreadDrawsEachFiniteValueOfASetting(t *testing.T) {
	results := slices.Repeat(newPaperResults(1)[:1], 4)
	for i, coverage := range []float64{0.8, math.NaN(), 0.85, 0.95} {
		results[i].Seed, results[i].Coverage90 = uint64(i), coverage
	}
	results[3].Epochs = 5
	expected := figure.Grid(1, figure.Strips(figure.Axes{Title: "DE", X: sweep.Coverage.Label}, []figure.Group{
		{Category: "0D, output, 100 epochs", Label: "σ_y = 0.01", Values: []float64{0.8, 0.85}},
		{Category: "0D, output, 5 epochs", Label: "σ_y = 0.01", Values: []float64{0.95}},
	}, figure.VLine("Ideal", 0.9).In(figure.Grey))).Titled("One dot for each seed")
	assert.Equal(t, expected, sweep.Spread(results, sweep.Coverage))
}
