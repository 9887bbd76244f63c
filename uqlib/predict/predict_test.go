package predict

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// The property tests draw the same cases on every run.
var _ = flag.Set("rapid.seed", "1")

func ExampleCombine() {
	p := Combine([]Member{
		{Mean: []float64{0}, AleatoricVariance: []float64{1}},
		{Mean: []float64{2}, AleatoricVariance: []float64{9}},
	})
	variance := func(sigma []float64) float64 { return sigma[0] * sigma[0] }
	fmt.Printf("mean %v; variances: aleatoric %.4g, epistemic %.4g, total %.4g; pooled σ %v\n", p.Mean[0],
		variance(p.SigmaAleatoric), variance(p.SigmaEpistemic), variance(p.SigmaTotal), p.PooledSigmaAleatoric())
	// Output: mean 1; variances: aleatoric 5, epistemic 1, total 6; pooled σ [1 3]
}

// newMixtureMember returns a member with the same components in each of rowCount rows.
func newMixtureMember(rowCount int, components ...gaussian) Member {
	repeat := func(value float64) []float64 { return slices.Repeat([]float64{value}, rowCount) }
	mean, variance := rowMixture(components).computeMoments()
	member := Member{Mean: repeat(mean), AleatoricVariance: repeat(variance)}
	for _, g := range components {
		member.Components = append(member.Components, Component{
			Weight: repeat(float64(g.weight)), Mean: repeat(float64(g.mean)), Variance: repeat(float64(g.sigma * g.sigma)),
		})
	}
	return member
}

func TestCopiesOfOneMemberReproduceIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mean := rapid.Float64Range(-100, 100).Draw(t, "mean")
		sigma := rapid.Float64Range(0.01, 100).Draw(t, "sigma")
		member := Member{Mean: []float64{mean}, AleatoricVariance: []float64{sigma * sigma}}
		p := Combine(slices.Repeat([]Member{member}, rapid.IntRange(1, 9).Draw(t, "memberCount")))
		actual := slices.Concat(p.Mean, p.SigmaAleatoric, p.SigmaEpistemic, p.SigmaTotal)
		assert.InDeltaSlice(t, []float64{mean, sigma, 0, sigma}, actual, 1e-10)
	})
}

func TestConcatenateInvertsRows(t *testing.T) {
	y, raw := drawGaussianRows(30, 1, 2)
	raw.IsMixture = true
	raw.Members[0].Parameters = map[string][]float64{"nu": y}
	calibration, err := Calibrate(y, raw)
	require.NoError(t, err)
	indices := make([]int, len(y))
	for i := range indices {
		indices[i] = i
	}
	for _, p := range []Predictions{raw, calibration.Apply(raw)} {
		assert.Equal(t, p, Concatenate([]Predictions{p.Rows(indices[:7]), p.Rows(indices[7:])}))
		assert.Equal(t, []float64{y[4], y[4]}, p.Rows([]int{4, 4}).Members[0].Parameters["nu"])
	}
}

func TestPooledSigmaFollowsMixtureCalibration(t *testing.T) {
	raw := Combine([]Member{newMixtureMember(1, gaussian{1, 0, 3})})
	calibration := Calibration{Mixture: &MixtureCalibration{Variances: VarianceModel{NoiseScale: 2, NoiseFraction: 1}}}
	assert.InDeltaSlice(t, []float64{3 * math.Sqrt2}, calibration.Apply(raw).PooledSigmaAleatoric(), 1e-6)
}
