package report

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/deepuq/deepuq/uqlib/predict"
)

func TestVerdict(t *testing.T) {
	assert.Contains(t, newUnitResidualReport(t, 2, nil).Verdict(), "σ is too large")
	assert.Contains(t, newUnitResidualReport(t, 0.5, nil).Verdict(), "σ is too small")
	assert.Contains(t, newBimodalReport(t).Verdict(), "intervals hold 100.0% of the 100 rows, so they are too wide")

	y := slices.Concat(slices.Repeat([]float64{5}, 12), make([]float64, 88))
	r, err := New(y, predict.Predictions{Mean: make([]float64, 100), SigmaTotal: slices.Repeat([]float64{1}, 100)}, nil)
	require.NoError(t, err)
	assert.Contains(t, r.Verdict(), "88.0% of the 100 rows, which agrees")
}

func TestEstimateOutsideItsIntervalIsExplained(t *testing.T) {
	// Residuals at the Gaussian's exact quantiles are better calibrated than any resample of them.
	y := make([]float64, 500)
	for row := range y {
		y[row] = distuv.UnitNormal.Quantile((float64(row) + 0.5) / 500)
	}
	r, err := New(y, predict.Predictions{Mean: make([]float64, 500), SigmaTotal: slices.Repeat([]float64{1}, 500)}, nil)
	require.NoError(t, err)
	text, err := r.Markdown()
	require.NoError(t, err)
	assert.Contains(t, text, "Miscalibration area †")
	assert.NotContains(t, text, "RMSE †")
	assert.Contains(t, text, "† The estimate lies outside its own interval")

	_, note, err := newUnitResidualReport(t, 2, nil).Table()
	require.NoError(t, err)
	assert.Empty(t, note)
}

func TestSelectFormatGivesRelatedValuesOnePrecision(t *testing.T) {
	assert.Equal(t, "0.980", selectFormat(0.98, 1.02)(0.98))
	assert.Equal(t, "12346", selectFormat(12345.6)(12345.6))
	assert.Equal(t, "-0.01200", selectFormat(-0.012, 0.001)(-0.012))
	assert.Equal(t, "1.500e-09", selectFormat(1.5e-9)(1.5e-9))
	assert.Equal(t, "0.000", selectFormat(0)(0))
}
