package score

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"
)

func TestCalibrationCurveMatchesUncertaintyToolbox(t *testing.T) {
	y, mean, sigma, expected := readReference(t)
	curve, err := CalibrationCurve(y, mean, sigma)
	require.NoError(t, err)
	assert.InDelta(t, expected["miscalibration_area"], curve.Area(), 1e-9)
}

// The oracle repeats each row 100 times, so that every percentile holds whole rows, and gives tied rows their mean
// squared residual.
func TestRankedScoresMatchBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		y, mean, sigma := drawTiedRows(t)
		rowCount := len(y)
		squaresBySigma := map[float64][]float64{}
		var oracle, bySigma, variances []float64
		for row := range y {
			square := (y[row] - mean[row]) * (y[row] - mean[row])
			squaresBySigma[sigma[row]] = append(squaresBySigma[sigma[row]], square)
			oracle = append(oracle, slices.Repeat([]float64{square}, 100)...)
		}
		slices.Sort(oracle)
		for _, s := range slices.Sorted(slices.Values(sigma)) {
			bySigma = append(bySigma, slices.Repeat([]float64{stat.Mean(squaresBySigma[s], nil)}, 100)...)
			variances = append(variances, slices.Repeat([]float64{s * s}, 100)...)
		}
		computeRMS := func(squares []float64) float64 { return math.Sqrt(stat.Mean(squares, nil)) }
		var ence, ause float64
		for bin := range 10 {
			start, end := 10*rowCount*bin, 10*rowCount*(bin+1)
			ence += math.Abs(computeRMS(bySigma[start:end])/computeRMS(variances[start:end])-1) / 10
		}
		for k := 1; k <= 100; k++ {
			ause += (computeRMS(bySigma[:k*rowCount]) - computeRMS(oracle[:k*rowCount])) / computeRMS(oracle) / 100
		}
		bins, err := ErrorBySigma(y, mean, sigma)
		require.NoError(t, err)
		assert.InDelta(t, ence, bins.ENCE(), 1e-9)
		curves, err := Sparsification(y, mean, sigma)
		require.NoError(t, err)
		assert.InDelta(t, ause, curves.AUSE(), 1e-9)
	})
}
