package score

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"
)

type univariate interface {
	CDF(float64) float64
	LogProb(float64) float64
	Quantile(float64) float64
}

// rowDistributions adapts gonum's distributions, one for each row.
type rowDistributions []univariate

func (d rowDistributions) PIT(y []float64) (pit []float64, _ error) {
	for row, value := range y {
		pit = append(pit, d[row].CDF(value))
	}
	return pit, nil
}

func (d rowDistributions) LogDensity(y []float64) (logDensity []float64, _ error) {
	for row, value := range y {
		logDensity = append(logDensity, d[row].LogProb(value))
	}
	return logDensity, nil
}

func (d rowDistributions) Quantiles(probabilities ...float64) ([][]float64, error) {
	quantiles := make([][]float64, len(probabilities))
	for i, probability := range probabilities {
		for _, row := range d {
			quantiles[i] = append(quantiles[i], row.Quantile(probability))
		}
	}
	return quantiles, nil
}

// scoreIdenticalRows scores y under one distribution. Its moments do not affect the scores that the tests check.
func scoreIdenticalRows(t *testing.T, y []float64, distribution univariate) Scores {
	ones := slices.Repeat([]float64{1}, len(y))
	e, err := Evaluate(y, ones, ones, slices.Repeat(rowDistributions{distribution}, len(y)))
	require.NoError(t, err)
	scores, err := e.Scores()
	require.NoError(t, err)
	return scores
}

func TestGaussianDistributionMatchesClosedForms(t *testing.T) {
	y, mean, sigma, _ := readReference(t)
	var distribution rowDistributions
	for row := range y {
		distribution = append(distribution, distuv.Normal{Mu: mean[row], Sigma: sigma[row]})
	}
	e, err := Evaluate(y, mean, sigma, distribution)
	require.NoError(t, err)
	actual, err := e.Scores()
	require.NoError(t, err)
	expected := scoreAll(t, y, mean, sigma)
	assert.InEpsilon(t, expected.CRPS, actual.CRPS, 3e-4)
	actual.CRPS = expected.CRPS
	assertScoresInDelta(t, expected, actual, 1e-9)
}

func TestExponentialCRPSMatchesClosedForm(t *testing.T) {
	for _, y := range []float64{0.01, 0.7, 3, 1000} {
		actual := scoreIdenticalRows(t, []float64{y}, distuv.Exponential{Rate: 1})
		assert.InEpsilon(t, y+2*math.Exp(-y)-1.5, actual.CRPS, 1e-3, "y = %g", y)
		assert.InDelta(t, y, actual.NLL, 1e-12)
	}
}

func TestInterpolatedQuantilesMatchExactOnes(t *testing.T) {
	distribution := distuv.LogNormal{Sigma: 1}
	var y []float64
	for i := range 500 {
		y = append(y, distribution.Quantile((float64(i)+0.5)/500))
	}
	expected := scoreIdenticalRows(t, y, distribution)
	actual := scoreIdenticalRows(t, slices.Repeat(y, maxExactRows/len(y)+1), distribution)
	assert.NotEqual(t, expected.CRPS, actual.CRPS)
	assert.InEpsilon(t, expected.CRPS, actual.CRPS, 1e-4)
	assert.InEpsilon(t, expected.CheckScore, actual.CheckScore, 1e-4)
	assert.InEpsilon(t, expected.IntervalScore, actual.IntervalScore, 1e-4)
}

// censoredNormal is max(0, x) for a standard Gaussian x.
type censoredNormal struct{ distuv.Normal }

func (d censoredNormal) Quantile(p float64) float64 { return max(d.Normal.Quantile(p), 0) }

func TestPointMassIsCalibrated(t *testing.T) {
	distribution := censoredNormal{distuv.UnitNormal}
	var y []float64
	for i := range 2000 {
		y = append(y, distribution.Quantile((float64(i)+0.5)/2000))
	}
	actual := scoreIdenticalRows(t, y, distribution)
	assert.InDelta(t, 0.9, actual.Coverage90, 0.005)
	assert.Less(t, actual.MiscalibrationArea, 0.005)
}
