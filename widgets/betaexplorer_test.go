package widgets

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestBetaCurvesMatchClosedForms(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		beta := rapid.Float64Range(0, 1).Draw(t, "β")
		residual := rapid.Float64Range(0.005, 50).Draw(t, "residual")
		ratio := rapid.Float64Range(1.0/3, 3).Draw(t, "σ/residual")
		curves, err := computeBetaCurves(beta, residual, []float64{ratio * residual})
		require.NoError(t, err)
		square := ratio * ratio
		for i, nll := range []float64{math.Log(ratio*residual) + 0.5/square, 1 / (square * residual), 1 - 1/square} {
			expected := nll * math.Pow(ratio, 2*beta)
			assert.InDelta(t, expected, curves[i][0], 2e-4*(1+math.Abs(expected)), betaCurveNames[i])
		}
	})
}

func TestBetaExplorerHasFrameForEachBeta(t *testing.T) {
	recorder := newRecordingDisplay(t)
	LossExplorer(trainRun(t, smallCell))
	_, frames := decodePrecomputed(t, recorder.outputs[0])
	require.Len(t, frames, 11)
	assert.Contains(t, frames[3].AltText, "β = 0.3")
	assert.Regexp(t, "RMSE of de/1d/output/0.1.*β = 0.5", recorder.outputs[1].figure.AltText())
}
