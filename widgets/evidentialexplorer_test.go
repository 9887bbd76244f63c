package widgets

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/train"
)

func TestEvidentialLossMatchesStudentT(t *testing.T) {
	nig := method.NIG{Nu: 2, Alpha: 3, Beta: 4} // w = √2
	for _, lambda := range []float64{0, 0.1} {
		actual, err := computeEvidentialLoss(lambda, nig, []float64{2})
		require.NoError(t, err)
		assert.InEpsilon(t, -nig.Predictive().LogProb(2)+lambda*math.Sqrt2*7, actual[0], 2e-4)
	}
}

func TestEvidentialExplorerStartsAtTrainedLambda(t *testing.T) {
	for _, test := range []struct {
		recipe   train.Recipe
		lambda   float64
		expected string
	}{
		{train.Recommended, 0, "0.001"},
		{train.Paper, 0, "0.01"},
		{train.Recommended, 0.04, "0.04"},
		{train.Recommended, method.NoPenalty, "0"},
	} {
		recorder := newRecordingDisplay(t)
		cell := smallCell
		cell.Method, cell.Recipe = method.Evidential{Lambda: test.lambda}, test.recipe
		LossExplorer(trainRun(t, cell))
		assert.Contains(t, recorder.joinText(), "Static output for λ = "+test.expected+",")
		assert.Contains(t, recorder.joinText(), "Errors of der")
	}
}

func TestEvidentialExplorerDrawsEveryCorner(t *testing.T) {
	newRecordingDisplay(t)
	frame := openLiveExplorer(t, func() { EvidentialExplorer(nil) }).visitCorners()
	assert.Contains(t, frame.Image.AltText, "λ = 1")
}

func BenchmarkEvidentialExplorerRedraw(b *testing.B) {
	newRecordingDisplay(b)
	benchmarkRedraw(b, func() { EvidentialExplorer(nil) })
}
