package predict

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
)

func proposeFor(draw func(*rand.Rand) float64) []Transform {
	random := rand.New(rand.NewPCG(1, 2))
	y := make([]float64, 1000)
	for i := range y {
		y[i] = draw(random)
	}
	return ProposeTransforms(y)
}

func TestProposeTransforms(t *testing.T) {
	for name, test := range map[string]struct {
		draw      func(*rand.Rand) float64
		lastKind  TransformKind
		isBounded bool
	}{
		"Gaussian":    {(*rand.Rand).NormFloat64, Linear, false},
		"far from 0":  {func(r *rand.Rand) float64 { return 100 + r.NormFloat64() }, Linear, false},
		"exponential": {(*rand.Rand).ExpFloat64, Log, true},
		"Cauchy":      {func(r *rand.Rand) float64 { return r.NormFloat64() / r.NormFloat64() }, Asinh, false},
		"counts":      {func(r *rand.Rand) float64 { return math.Floor(math.Exp(2 * r.NormFloat64())) }, Asinh, true},
	} {
		transforms := proposeFor(test.draw)
		assert.Equal(t, Linear, transforms[0].Kind, name)
		assert.Equal(t, test.lastKind, transforms[len(transforms)-1].Kind, name)
		for _, transform := range transforms {
			const y, step = 7.5, 1e-6
			require.NoError(t, transform.Check(), name)
			assert.Equal(t, test.isBounded, transform.Inverse(-100) >= 0 && transform.LowerBound != nil, name)
			assert.InEpsilon(t, y, transform.Inverse(transform.Forward(y)), 1e-9, name)
			assert.InEpsilon(t, (transform.Forward(y+step)-transform.Forward(y))/step, transform.Slope(y), 1e-4, name)
		}
	}
}

func TestPointMassSurvivesDequantization(t *testing.T) {
	transform := proposeFor(func(r *rand.Rand) float64 { return min(r.NormFloat64(), 0.5) })[0]
	require.Equal(t, []float64{0.5}, transform.Atoms)
	random := rand.New(rand.NewPCG(1, 2))
	noisy := transform.Dequantize(0.5, random)
	assert.NotEqual(t, transform.Forward(0.5), noisy)
	assert.InDelta(t, 0.5, transform.Inverse(noisy), 0)
	assert.InDelta(t, transform.Forward(0.1), transform.Dequantize(0.1, random), 0)
}

func TestLikelihoodOfPointMassIsItsProbability(t *testing.T) {
	p := Combine([]Member{newMixtureMember(2, gaussian{0.75, 0, 0.001}, gaussian{0.25, 5, 1})})
	actual, err := Transform{Kind: Linear, SD: 2, Atoms: []float64{0}}.LogLikelihoods(p, []float64{0, 10})
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{math.Log(0.75), math.Log(0.25 * 0.398942 / 2)}, actual, 1e-5)
}

func invertComponents(transform Transform, components ...gaussian) Predictions {
	return transform.Invert(uncalibratedVariances.apply(Combine([]Member{newMixtureMember(1, components...)})))
}

func TestInvertedMomentsMatchSamples(t *testing.T) {
	for _, kind := range []TransformKind{Linear, Log, Asinh} {
		transform := Transform{Kind: kind, Origin: 2, Knee: 3, Mean: 0.4, SD: 0.5, Min: 0.01, Max: 1000}
		p := invertComponents(transform, gaussian{0.75, -1, 0.5}, gaussian{0.25, 1, 1})
		var samples []float64
		for _, sample := range p.Samples(50_000, 1, 0) {
			samples = append(samples, sample[0])
		}
		mean, sigma := stat.MeanStdDev(samples, nil)
		assert.InDelta(t, mean, p.Mean[0], 0.02*sigma, kind)
		assert.InEpsilon(t, sigma, p.SigmaTotal[0], 0.03, kind)
	}
}

func TestNegligibleWideComponentDoesNotDecideMoments(t *testing.T) {
	p := invertComponents(Transform{Kind: Log, SD: 1, Min: 0.1, Max: 10}, gaussian{1, 0, 0.1}, gaussian{1e-6, 0, 5})
	assert.InEpsilon(t, 0.1, p.SigmaTotal[0], 0.02)
}

func TestExtrapolationGrowsLinearly(t *testing.T) {
	for _, kind := range []TransformKind{Log, Asinh} {
		transform := Transform{Kind: kind, Knee: 1, SD: 1, Min: 0.1, Max: 10}
		assert.Less(t, transform.Inverse(100), 3000.0, kind)
		assert.InDelta(t, 100, transform.Forward(transform.Inverse(100)), 1e-9, kind)
		assert.InDelta(t, transform.Inverse(100), invertComponents(transform, gaussian{1, 100, 1}).Mean[0], 1e-9, kind)
	}
}

func TestGrossOutlierOfPositiveTargetAddsAsinh(t *testing.T) {
	y := []float64{1e9}
	for i := range 100 {
		y = append(y, 1e6+float64(i))
	}
	assert.Equal(t, Asinh, ProposeTransforms(y)[2].Kind)
}
