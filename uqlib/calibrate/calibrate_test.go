package calibrate

import (
	"encoding/json"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/score"
)

// The property tests draw the same cases on every run.
var _ = flag.Set("rapid.seed", "1")

type noiseSampler func(*rand.Rand) float64

// drawRows returns predictions whose residuals are σ times the noise.
func drawRows(rowCount int, seed uint64, drawNoise noiseSampler) (y, mean, sigma []float64) {
	random := rand.New(rand.NewPCG(seed, 1))
	for i := range rowCount {
		mean = append(mean, 10*random.Float64())
		sigma = append(sigma, 0.5+random.Float64())
		y = append(y, mean[i]+sigma[i]*drawNoise(random))
	}
	return y, mean, sigma
}

func newGaussianNoise(sigma float64) noiseSampler {
	return func(r *rand.Rand) float64 { return sigma * r.NormFloat64() }
}

// newStandardRows returns predictions of N(0, 1) for the given labels.
func newStandardRows(labels ...float64) (y, mean, sigma []float64) {
	return labels, make([]float64, len(labels)), slices.Repeat([]float64{1}, len(labels))
}

// newCoverageMeter returns a function that takes the results of an Interval method and returns their coverage of y.
func newCoverageMeter(t *testing.T, y []float64) func(lower, upper []float64, err error) float64 {
	t.Helper()
	return func(lower, upper []float64, err error) float64 {
		require.NoError(t, err)
		coverage, err := score.IntervalCoverage(y, lower, upper)
		require.NoError(t, err)
		return coverage
	}
}

type allFits struct {
	Scale     Scale
	Isotonic  Isotonic
	Conformal Conformal
	CQR       CQR
}

// fitAll fits every calibration. CQR starts from mean ± σ.
func fitAll(t *testing.T, rowCount int, drawNoise noiseSampler) (fits allFits) {
	t.Helper()
	y, mean, sigma := drawRows(rowCount, 1, drawNoise)
	lower, upper, err := computeBounds(mean, sigma, -1, 1)
	require.NoError(t, err)
	fits.CQR, err = FitCQR(y, lower, upper)
	require.NoError(t, err)
	fits.Scale, err = FitScale(y, mean, sigma)
	require.NoError(t, err)
	fits.Isotonic, err = FitIsotonic(y, mean, sigma)
	require.NoError(t, err)
	fits.Conformal, err = FitConformal(y, mean, sigma)
	require.NoError(t, err)
	return fits
}

func TestIntervalsCoverNewRows(t *testing.T) {
	const rowCount = 20_000
	for name, drawNoise := range map[string]noiseSampler{
		"σ 100 times too small": newGaussianNoise(100),
		"σ too large":           newGaussianNoise(0.1),
		"skewed":                (*rand.Rand).ExpFloat64,
		"Cauchy":                func(r *rand.Rand) float64 { return r.NormFloat64() / r.NormFloat64() },
	} {
		t.Run(name, func(t *testing.T) {
			fits := fitAll(t, rowCount, drawNoise)
			y, mean, sigma := drawRows(rowCount, 2, drawNoise)
			lower, upper, err := computeBounds(mean, sigma, -1, 1)
			require.NoError(t, err)
			measureCoverage := newCoverageMeter(t, y)
			for _, level := range []float64{0.5, 0.9, 0.99} {
				tolerance := 4 * math.Sqrt(2*level*(1-level)/rowCount)
				assert.InDelta(t, level, measureCoverage(fits.Isotonic.Interval(mean, sigma, level)), tolerance)
				assert.InDelta(t, level, measureCoverage(fits.Conformal.Interval(mean, sigma, level)), tolerance)
				assert.InDelta(t, level, measureCoverage(fits.CQR.Interval(lower, upper, level)), tolerance)
			}
			pit, err := fits.Isotonic.PIT(y, mean, sigma)
			require.NoError(t, err)
			slices.Sort(pit)
			assert.InDelta(t, 0.25, pit[len(pit)/4], 0.02, "first quartile of the PIT")
		})
	}
}

func TestFitsRoundTripThroughSmallJSON(t *testing.T) {
	expected := fitAll(t, 200_000, newGaussianNoise(1))
	text, err := json.Marshal(expected)
	require.NoError(t, err)
	assert.Less(t, len(text), 80_000)
	var actual allFits
	require.NoError(t, json.Unmarshal(text, &actual))
	assert.Equal(t, expected, actual)
}

func TestErrorsNameInvalidInput(t *testing.T) {
	getFitError := func(_ any, err error) error { return err }
	getIntervalError := func(_, _ []float64, err error) error { return err }
	ones, withZero := []float64{1, 1, 1}, []float64{1, 0, 1}
	for _, test := range []struct {
		err      error
		expected string
	}{
		{getFitError(FitScale(ones, ones, withZero)), "sigma is 0 in row 2"},
		{getFitError(FitIsotonic(ones, ones, withZero)), "sigma is 0 in row 2"},
		{getFitError(FitConformal(ones, ones, withZero)), "sigma is 0 in row 2"},
		{getIntervalError(newRankConformal(9).Interval(ones, withZero, 0.9)), "sigma is 0 in row 2"},
		{getIntervalError(newRankConformal(8).Interval(ones, ones, 0.9)), "too few for a 90% interval: 9 are needed"},
		{getIntervalError(newRankConformal(8).Interval(ones, ones, 1)), "level is 1"},
		{getFitError(FitConformalQuantiles(ones)), "3 calibration rows are too few"},
		{getFitError(FitScale(ones, ones, ones)), "mean equals y in every row"},
		{getFitError(FitIsotonic(ones, ones, ones)), "the same in every row"},
		{getFitError(FitCQR(ones, ones, ones[:1])), "upper has 1"},
		{getFitError(Isotonic{}.Probability(2)), "probability is 2"},
		{getIntervalError(Scale{}.Interval(ones, ones, 0.9)), "fit it again"},
		{getIntervalError(Isotonic{}.Interval(ones, ones, 0.9)), "fit it again"},
		{getIntervalError(CQR{}.Interval(ones, ones, 0.9)), "fit it again"},
	} {
		assert.ErrorContains(t, test.err, test.expected)
	}
}
