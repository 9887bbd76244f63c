package synth

import (
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/deepuq/deepuq/uqlib/data"
)

func requireTruth(t testing.TB, spec Spec, set data.Set) (mean, sigma []float64) {
	t.Helper()
	mean, sigma, err := spec.Truth(t.Context(), set)
	require.NoError(t, err)
	return mean, sigma
}

// In each group of rows by true mean, the residuals must average 0, and their squares the true variance.
func TestTruthMatchesMomentsOfDrawnLabels(t *testing.T) {
	for _, spec := range listBuiltInSpecs(0.01, 0.1) {
		t.Run(formatSpec(spec), func(t *testing.T) {
			set := drawTestSplit(t, spec, map[Source]int{Lines: 30_000, Galaxies: 1000, Wave: 5000}[spec.Source])
			mean, sigma := requireTruth(t, spec, set)
			var residuals, excessVariances [4][]float64
			for i, y := range set.Labels(0) {
				group, _ := slices.BinarySearch([]float64{0.25, 1, 1.85}, mean[i])
				residual := y - mean[i]
				residuals[group] = append(residuals[group], residual)
				excessVariances[group] = append(excessVariances[group], residual*residual-sigma[i]*sigma[i])
			}
			for k, values := range slices.Concat(residuals[:], excessVariances[:]) {
				if len(values) > 0 {
					actual, std := stat.MeanStdDev(values, nil)
					assert.InDelta(t, 0, actual, 4.5*stat.StdErr(std, float64(len(values))), "statistic %d", k)
				}
			}
		})
	}
}

// truthSimulator estimates the truth independently, by importance sampling. It weights clean labels by the likelihood
// of an input, draws the label noise, and applies the selection with bin probabilities counted from draws.
type truthSimulator struct {
	spec      Spec
	noise     stagedNoise
	binCounts [10]float64
}

// weightedLabels yields clean labels with their log-weights.
type weightedLabels = iter.Seq2[float64, float64]

func newTruthSimulator(spec Spec) *truthSimulator {
	s := &truthSimulator{spec: spec, noise: spec.Noise.(stagedNoise)}
	x := make([]float64, 2)
	drawLabel := func(rng *rand.Rand) float64 { return spec.Source.Draw(rng, x) }
	if source, ok := spec.Source.(lazySource); ok {
		drawLabel, _ = source.newLazySampler()
	}
	rng := newRandomStream(1, "bins")
	for range 100_000 {
		if y := s.noise.addToLabel(rng, drawLabel(rng), spec.Sigma); y >= 0 && y < 2 {
			s.binCounts[int(y*5)]++
		}
	}
	return s
}

// assertTruth compares the truth of the input x with the moments that cleanLabels imply.
func (s *truthSimulator) assertTruth(t *testing.T, x []float64, cleanLabels weightedLabels) {
	t.Helper()
	rng := newRandomStream(1, "labels")
	var labels, logWeights []float64
	for cleanLabel, logWeight := range cleanLabels {
		y := s.noise.addToLabel(rng, cleanLabel, s.spec.Sigma)
		if s.spec.Source != Wave {
			if y < 0 || y >= 2 {
				continue
			}
			logWeight -= math.Log(s.binCounts[int(y*5)])
		}
		labels = append(labels, y)
		logWeights = append(logWeights, logWeight)
	}
	maxLogWeight := floats.Max(logWeights)
	weights := make([]float64, len(logWeights))
	for i, logWeight := range logWeights {
		weights[i] = math.Exp(logWeight - maxLogWeight)
	}
	expectedMean, expectedSigma := stat.PopMeanStdDev(labels, weights)
	set := data.Set{Shape: s.spec.Source.Shape()}
	for _, v := range x {
		set.X = append(set.X, float32(v))
	}
	mean, sigma := requireTruth(t, s.spec, set)
	assert.InDelta(t, expectedMean, mean[0], 0.04*expectedSigma)
	assert.InEpsilon(t, expectedSigma, sigma[0], 0.03, "at the mean %.2f", expectedMean)
}

// sampleCleanLabels yields the label of x if the input is clean. Otherwise it draws from the source, and weights each
// draw by the likelihood of x.
func (s *truthSimulator) sampleCleanLabels(rng *rand.Rand, x []float64) weightedLabels {
	labeler := s.spec.Source.(Labeler)
	return func(yield func(cleanLabel, logWeight float64) bool) {
		if s.noise.input == nil {
			label := labeler.Label(x)
			for range 100_000 {
				if !yield(label, 0) {
					return
				}
			}
			return
		}
		_, slope := s.spec.Source.(Propagator).Measured(x)
		cleanInput := make([]float64, len(x))
		for range 400_000 {
			s.spec.Source.Draw(rng, cleanInput)
			copy(cleanInput[1:], x[1:]) // A line's slope is observed without noise.
			z := (x[0] - cleanInput[0]) * slope / s.noise.computeStageLevel(s.spec.Sigma)
			if math.Abs(z) < 6 && !yield(labeler.Label(cleanInput), -z*z/2) {
				return
			}
		}
	}
}

func TestTruthMatchesSimulation(t *testing.T) {
	inputs := map[Source][][]float64{
		Lines:    {{0, 0.2}, {1.04, 0.2}, {5, 0.3}, {5.3, 0.38}},
		Wave:     {{-2}, {1.02}, {2.97}},
		Galaxies: {Galaxy{0.002, 2, 0}.Image(), Galaxy{0.004, 10, 1}.Image()},
	}
	for _, spec := range listBuiltInSpecs(0.1) {
		// Noisy pixels are tested separately. With untruncated heavy tails, the sample variance converges too slowly.
		if spec.Source == Galaxies && spec.Noise.(stagedNoise).input != nil || spec.Source == Wave && spec.Noise == Heavy {
			continue
		}
		t.Run(formatSpec(spec), func(t *testing.T) {
			simulator := newTruthSimulator(spec)
			rng := newRandomStream(1, "inputs")
			for _, x := range inputs[spec.Source] {
				simulator.assertTruth(t, x, simulator.sampleCleanLabels(rng, x))
			}
		})
	}
}

func TestTruthConvergesUnderGridRefinement(t *testing.T) {
	for _, spec := range listBuiltInSpecs(1e-5, 0.01, 0.1) {
		set := drawTestSplit(t, spec, 40)
		mean, sigma := requireTruth(t, spec, set)
		refinedMean, refinedSigma, err := spec.computeTruth(t.Context(), set, 2)
		require.NoError(t, err)
		for i := range mean {
			assert.InDelta(t, refinedMean[i], mean[i], 0.02*refinedSigma[i]+1e-12, formatSpec(spec))
			assert.InDelta(t, refinedSigma[i], sigma[i], 0.01*refinedSigma[i]+1e-12, formatSpec(spec))
		}
	}
}

func TestTruthWithoutSelectionIsLabelNoise(t *testing.T) {
	set := data.Set{Shape: []int{1}, X: []float32{0.5, 3}}
	for noise, expectedSigma := range map[Noise][]float64{
		Output:  {2, 2},
		Heavy:   {2, 2},
		Varying: {3.5 / math.Sqrt(19), 56 / math.Sqrt(19)},
	} {
		mean, sigma := requireTruth(t, Spec{Source: squareSource{}, Noise: noise, Sigma: 2}, set)
		assert.Equal(t, []float64{0.25, 9}, mean)
		assert.InEpsilonSlice(t, expectedSigma, sigma, 1e-14)
	}
}

func TestTruthWithoutNoiseIsLabel(t *testing.T) {
	for _, spec := range listBuiltInSpecs(0) {
		set := drawTestSplit(t, spec, 10)
		mean, sigma := requireTruth(t, spec, set)
		assert.InDeltaSlice(t, set.Labels(0), mean, 1e-6, formatSpec(spec))
		assert.Equal(t, make([]float64, 10), sigma, formatSpec(spec))
	}
}

func TestTruthOfArbitraryInputIsFiniteOrError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := rapid.SampledFrom(listBuiltInSpecs(rapid.Float64Range(0.001, 10).Draw(t, "sigma"))).Draw(t, "spec")
		set := drawTestSplit(t, spec, 1)
		set.X[rapid.IntRange(0, len(set.X)-1).Draw(t, "index")] = rapid.Float32().Draw(t, "value")
		if mean, sigma, err := spec.Truth(t.Context(), set); err == nil {
			assert.True(t, math.Abs(mean[0])+sigma[0] < math.Inf(1), "%v ± %v", mean, sigma)
		}
	})
}

func TestTruthOfUnsupportedSpecIsErrNoTruth(t *testing.T) {
	for _, spec := range []Spec{
		{Noise: noiseFunc(Output.Add), Sigma: 0.1},
		{Source: selectingSource{squareSource{}, 0, 1}, Sigma: 0.1},
		{Source: struct{ Source }{squareSource{}}, Sigma: 0.1},
		{Noise: Input, Sigma: 1e-6},
	} {
		_, _, err := spec.Truth(t.Context(), drawTestSplit(t, spec, 10))
		assert.ErrorIs(t, err, ErrNoTruth, "%+v", spec)
	}
}

func TestTruthRejectsInputsFromOtherDistributions(t *testing.T) {
	set := data.Set{Shape: []int{2}, X: []float32{1, 0.2, 10, 0.4}}
	_, _, err := Spec{Sigma: 0.01}.Truth(t.Context(), set)
	assertOneLineError(t, err, "the input in row 2 has probability 0")
	_, _, err = Spec{Source: Galaxies}.Truth(t.Context(), set)
	assertOneLineError(t, err, "shape [2], not the [1 32 32]")
}

func TestTruthReturnsContextError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := Spec{}.Truth(ctx, drawTestSplit(t, Spec{}, 10))
	assert.ErrorIs(t, err, context.Canceled)
}

// BenchmarkTruth also reports the root mean squares of the true σ and of the residuals, over 10,000 test rows.
func BenchmarkTruth(b *testing.B) {
	for _, spec := range listBuiltInSpecs(0.01, 0.05, 0.1) {
		b.Run(formatSpec(spec), func(b *testing.B) {
			set := drawTestSplit(b, spec, 10_000)
			var mean, sigma []float64
			for b.Loop() {
				mean, sigma = requireTruth(b, spec, set)
			}
			floats.Sub(mean, set.Labels(0))
			b.ReportMetric(computeRMS(sigma), "rms-σ")
			b.ReportMetric(computeRMS(mean), "rmse")
		})
	}
}
