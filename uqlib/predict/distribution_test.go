package predict

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
)

func TestMeanAndSigmaAloneAreGaussian(t *testing.T) {
	p := Predictions{Mean: []float64{1}, SigmaTotal: []float64{2}}
	quantiles, err := p.Quantiles(0.975)
	require.NoError(t, err)
	assert.InDelta(t, 4.919928, quantiles[0][0], 1e-6)
	pit, err := p.PIT([]float64{3})
	require.NoError(t, err)
	assert.InDelta(t, 0.841345, pit[0], 1e-6)
	density, err := p.Density([]float64{3})
	require.NoError(t, err)
	assert.InDelta(t, 0.120985, density[0], 1e-6)
}

func TestBimodalIntervalStartsAtLowerMode(t *testing.T) {
	p := Combine([]Member{newMixtureMember(1, gaussian{0.8, 0.3, 0.05}, gaussian{0.2, 3, 0.05})})
	lower, upper, err := p.Interval(0.9)
	require.NoError(t, err)
	assert.InDelta(t, 0.3-0.05*1.534121, lower[0], 1e-5) // Φ⁻¹(0.05/0.8)
	assert.InDelta(t, 3+0.05*0.674490, upper[0], 1e-5)   // Φ⁻¹(0.15/0.2)
}

// newSkewedPrediction returns one row that has a quantile map with unequal slopes and a log transform.
func newSkewedPrediction(t *testing.T) Predictions {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	y := make([]float64, 2000)
	for i := range y {
		y[i] = random.ExpFloat64() - 1
	}
	raw := Combine([]Member{newMixtureMember(len(y), gaussian{0.5, -0.5, 0.5}, gaussian{0.5, 0.5, 1})})
	calibration, err := Calibrate(y, raw)
	require.NoError(t, err)
	return Transform{Kind: Log, SD: 0.3, Min: 0.1, Max: 100}.Invert(calibration.Apply(raw)).Rows([]int{0})
}

func TestQuantilesPITDensityAndSamplesAgree(t *testing.T) {
	const step = 1e-5
	p := newSkewedPrediction(t)
	samples := slices.Concat(p.Samples(20_000, 1, 0)...)
	slices.Sort(samples)
	for _, probability := range []float64{0.01, 0.2, 0.5, 0.7, 0.97} {
		quantiles, err := p.Quantiles(probability)
		require.NoError(t, err)
		quantile := quantiles[0][0]
		pit, err := p.Rows([]int{0, 0}).PIT([]float64{quantile, quantile + step})
		require.NoError(t, err)
		assert.InDelta(t, probability, pit[0], 1e-5)
		logDensity, err := p.LogDensity(quantiles[0])
		require.NoError(t, err)
		assert.InDelta(t, math.Log((pit[1]-pit[0])/step), logDensity[0], 0.01)
		assert.InDelta(t, probability, stat.CDF(quantile, stat.Empirical, samples, nil), 0.012)
	}
}

func TestSamplesDependOnSeedAndRowIndex(t *testing.T) {
	const rowCount = 5000
	p := Predictions{Mean: make([]float64, rowCount), SigmaTotal: slices.Repeat([]float64{1}, rowCount)}
	all := p.Samples(2, 7, 0)
	assert.Equal(t, all[1][3], p.Rows([]int{3}).Samples(2, 7, 3)[1][0])
	assert.InDelta(t, 1, stat.StdDev(all[0], nil), 0.05)
	assert.InDelta(t, 0, stat.Correlation(all[0][1:], all[0][:rowCount-1], nil), 0.05)
	assert.InDelta(t, 0, stat.Correlation(all[0], p.Samples(1, 8, 0)[0], nil), 0.05)
}

func TestDistributionRejectsInvalidArguments(t *testing.T) {
	p := newSkewedPrediction(t)
	_, err := p.Quantiles(0.5, 1)
	require.ErrorContains(t, err, "probability is 1")
	_, _, err = p.Interval(0.9999)
	require.ErrorContains(t, err, "2000 calibration rows are too few")
	_, err = p.PIT([]float64{1, 2})
	require.ErrorContains(t, err, "y has 2")
}
