package predict

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/score"
)

// drawGaussianRows returns labels whose residuals are residualScale times the predicted σ.
func drawGaussianRows(rowCount int, seed uint64, residualScale float64) (y []float64, p Predictions) {
	random := rand.New(rand.NewPCG(seed, 2))
	var m Member
	for range rowCount {
		sigma := 0.5 + random.Float64()
		y = append(y, residualScale*sigma*random.NormFloat64())
		m.Mean = append(m.Mean, 0)
		m.AleatoricVariance = append(m.AleatoricVariance, sigma*sigma)
		m.Lower, m.Upper = append(m.Lower, -1.645*sigma), append(m.Upper, 1.645*sigma)
	}
	return y, Combine([]Member{m})
}

func measureCoverage(t *testing.T, y []float64, p Predictions) float64 {
	t.Helper()
	lower, upper, err := p.Interval(0.9)
	require.NoError(t, err)
	coverage, err := score.IntervalCoverage(y, lower, upper)
	require.NoError(t, err)
	return coverage
}

func TestCalibrationCorrectsHalvedSigma(t *testing.T) {
	for name, configure := range map[string]func(*Predictions){
		"Gaussian":      func(*Predictions) {},
		"own quantiles": func(p *Predictions) { p.Level = 0.9 },
		"mixture":       func(p *Predictions) { p.IsMixture = true },
	} {
		t.Run(name, func(t *testing.T) {
			y, heldOut := drawGaussianRows(5000, 1, 2)
			configure(&heldOut)
			fitted, err := Calibrate(y, heldOut)
			require.NoError(t, err)
			text, err := json.Marshal(fitted)
			require.NoError(t, err)
			var calibration Calibration
			require.NoError(t, json.Unmarshal(text, &calibration))
			require.NoError(t, calibration.Check())

			y, before := drawGaussianRows(5000, 2, 2)
			configure(&before)
			after := calibration.Apply(before)
			assert.InEpsilon(t, 2, after.SigmaTotal[0]/before.SigmaTotal[0], 0.05)
			assert.InEpsilon(t, 2, after.PooledSigmaAleatoric()[0]/before.SigmaAleatoric[0], 0.05)
			assert.InDelta(t, 0.589, measureCoverage(t, y, before), 0.03)
			assert.InDelta(t, 0.9, measureCoverage(t, y, after), 0.02)
			assert.Equal(t, before.SigmaTotal, after.Uncalibrated().SigmaTotal)
		})
	}
}

func TestInsignificantScaleIsShrunkToOne(t *testing.T) {
	fitScale := func(rowCount int) float64 { // The residuals are 0 and √2·1.05, so the unshrunk scale is 1.05.
		y := slices.Repeat([]float64{0, 1.05 * math.Sqrt2}, rowCount/2)
		member := Member{Mean: make([]float64, rowCount), AleatoricVariance: slices.Repeat([]float64{1}, rowCount)}
		calibration, err := Calibrate(y, Combine([]Member{member}))
		require.NoError(t, err)
		return calibration.Scale.Factor
	}
	assert.InDelta(t, 1, fitScale(20), 1e-4)
	assert.InDelta(t, 1.05, fitScale(100_000), 1e-4)
}

func TestForEnsembleKeepsCoverageWithMoreMembers(t *testing.T) {
	const rowCount, memberSigma = 5000, 0.45
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(memberCount int) (y []float64, p Predictions) {
		members := make([]Member, memberCount)
		for range rowCount {
			y = append(y, random.NormFloat64())
			for k := range members {
				members[k].Mean = append(members[k].Mean, memberSigma*random.NormFloat64())
				members[k].AleatoricVariance = append(members[k].AleatoricVariance, 1)
			}
		}
		p = Combine(members)
		p.IsMixture = true
		return y, p
	}
	y, pair := draw(2)
	calibration, err := Calibrate(y, pair)
	require.NoError(t, err)
	y, ensemble := draw(20)
	assert.Greater(t, measureCoverage(t, y, calibration.Apply(ensemble)), 0.915)
	convert := func(groupCount int) Predictions {
		return calibration.ForEnsemble(pair, CrossValidation{MemberCount: 20, GroupCount: groupCount}).Apply(ensemble)
	}
	assert.InDelta(t, 0.9, measureCoverage(t, y, convert(rowCount)), 0.015)
	assert.Greater(t, convert(30).SigmaTotal[0], 1.1*convert(rowCount).SigmaTotal[0], "few groups widen σ")
}

func TestCheckRejectsZeroFactors(t *testing.T) {
	require.Error(t, Calibration{}.Check())
	require.Error(t, Calibration{Mixture: &MixtureCalibration{}}.Check())
}
