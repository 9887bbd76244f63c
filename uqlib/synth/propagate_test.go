package synth

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
)

func TestPropagate(t *testing.T) {
	for expected, correlation := range map[float64]mat.Symmetric{
		5:             nil,
		1:             mat.NewSymDense(2, []float64{1, 1, 1, 1}),
		math.Sqrt(37): mat.NewSymDense(2, []float64{1, -0.5, -0.5, 1}),
	} {
		actual, err := Propagate([]float64{3, -2}, []float64{1, 2}, correlation)
		require.NoError(t, err)
		assert.InDelta(t, expected, actual, 1e-14)
	}
}

func TestInputSigmaAgreesWithMonteCarlo(t *testing.T) {
	for expected, e := range map[float64]Example{0.5: Line(0.2)[40], 0.1 / 32: Galaxy{0.005, 5, 0.7}.Example()} {
		sigmaX, err := e.InputSigma(0.1)
		require.NoError(t, err)
		assert.InDelta(t, expected, sigmaX, 1e-15)
		sigmaY, err := e.MonteCarloSigma(sigmaX, 10_000, 1)
		require.NoError(t, err)
		assert.InDelta(t, 0.1, sigmaY, 0.003)
	}
}

func TestPropagationRejectsInvalidInput(t *testing.T) {
	getError := func(_ float64, err error) error { return err }
	single, pair := []float64{1}, []float64{1, -1}
	linePoint := Line(0.2)[3]
	for expected, err := range map[string]error{
		"1 derivatives and 2":    getError(Propagate(single, pair, nil)),
		"input 2 is -1":          getError(Propagate(pair, pair, nil)),
		"input 1 is NaN":         getError(Propagate([]float64{math.NaN()}, single, nil)),
		"is 2×2":                 getError(Propagate(single, single, mat.NewSymDense(2, nil))),
		"not covariances":        getError(Propagate(single, single, mat.NewSymDense(1, []float64{4}))),
		"positive semi-definite": getError(Propagate(pair, []float64{1, 1}, mat.NewSymDense(2, []float64{1, 2, 2, 1}))),
		"slope of 0":             getError(Line(0)[3].InputSigma(0.1)),
		"σ_y is -1":              getError(linePoint.InputSigma(-1)),
		"draws is 1":             getError(linePoint.MonteCarloSigma(1, 1, 0)),
		"Measured and Label":     getError(Example{Source: squareSource{}, X: single}.MonteCarloSigma(1, 10, 0)),
	} {
		assertOneLineError(t, err, expected)
	}
}
