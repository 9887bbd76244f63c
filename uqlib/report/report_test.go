package report

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/predict"
	"github.com/deepuq/deepuq/uqlib/score"
)

// newUnitResidualReport scores 100 residuals of ±1 under one σ.
func newUnitResidualReport(t *testing.T, sigma float64, options *Options) *Report {
	predictions := predict.Predictions{Mean: make([]float64, 100), SigmaTotal: slices.Repeat([]float64{sigma}, 100)}
	r, err := New(slices.Repeat([]float64{1, -1}, 50), predictions, options)
	require.NoError(t, err)
	return r
}

// newBimodalReport scores values of ±1 under an equal mixture of N(−1, 0.1²) and N(1, 0.1²).
func newBimodalReport(t *testing.T) *Report {
	var members []predict.Member
	for _, mean := range []float64{-1, 1} {
		members = append(members, predict.Member{
			Mean:              slices.Repeat([]float64{mean}, 100),
			AleatoricVariance: slices.Repeat([]float64{0.01}, 100),
		})
	}
	predictions := predict.Combine(members)
	predictions.IsMixture = true
	r, err := New(slices.Repeat([]float64{1, -1}, 50), predictions, nil)
	require.NoError(t, err)
	return r
}

func TestJSONIsFlat(t *testing.T) {
	options := &Options{Lower: make([]float64, 100), Upper: slices.Repeat([]float64{2}, 100)}
	text, err := json.Marshal(newUnitResidualReport(t, 2, options))
	require.NoError(t, err)
	var actual map[string]float64
	require.NoError(t, json.Unmarshal(text, &actual))
	assert.Equal(t, 100.0, actual["rows"])
	assert.Equal(t, 0.5, actual["interval_coverage"])
	assert.InDelta(t, 1.737086, actual["nll"], 1e-6)
}

func TestMixtureIsScoredAsAWhole(t *testing.T) {
	r := newBimodalReport(t)
	assert.InDelta(t, -math.Log(0.5/(0.1*math.Sqrt(2*math.Pi))), r.NLL, 1e-5)
	// CRPS = E|X − y| − E|X − X′|/2, where each term is the mean of a near and a far mode.
	expectedCRPS := (0.1*math.Sqrt(2/math.Pi)+2)/2 - (0.2/math.SqrtPi+2)/4
	assert.InDelta(t, expectedCRPS, r.CRPS, 1e-3)
}

func TestBinsAreScoredSeparately(t *testing.T) {
	r := newUnitResidualReport(t, 2, &Options{
		Lower: make([]float64, 100),
		Upper: slices.Repeat([]float64{2}, 100),
		Bins:  score.BinLabels(slices.Repeat([]string{"high", "low"}, 50)),
	})
	require.Len(t, r.Bins, 2)
	for i, expected := range [][]float64{{50, -1, 1}, {50, 1, 0}} {
		bin := r.Bins[i]
		assert.InDeltaSlice(t, expected, []float64{float64(bin.Rows), bin.Bias, *bin.IntervalCoverage}, 1e-12)
	}
}

func TestInvalidBinIsAnError(t *testing.T) {
	ones := []float64{1, 1}
	for expected, indices := range map[string][]int{"none of the 2 rows": nil, "index 2 is outside": {0, 2}} {
		_, err := New(
			ones,
			predict.Predictions{Mean: ones, SigmaTotal: ones},
			&Options{Bins: []score.Bin{{Indices: indices}}},
		)
		assert.ErrorContains(t, err, expected)
	}
}
