package synth

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/data"
)

func TestRowsAreInRandomOrder(t *testing.T) {
	labels := drawTestSplit(t, Spec{Sigma: 0.1}, 20_000).Labels(0)
	assert.InDelta(t, 1, stat.Mean(labels[:2000], nil), 0.05)
	assert.InDelta(t, 1, stat.Mean(labels[18_000:], nil), 0.05)
}

func TestSplitsAreDeterministicAndDisjoint(t *testing.T) {
	const rowCount = 30
	for _, spec := range listBuiltInSpecs(0.1) {
		t.Run(formatSpec(spec), func(t *testing.T) {
			spec.Train, spec.Validation, spec.Test = rowCount, rowCount, rowCount
			splits, err := spec.Splits()
			require.NoError(t, err)
			spec.Train, spec.Validation = 5, 7
			assert.Equal(t, splits.Test, drawTestSplit(t, spec, rowCount), "the other row counts must have no effect")

			spec.Seed++
			var inputs [][]float32
			for _, set := range []data.Set{splits.Train, splits.Validation, splits.Test, drawTestSplit(t, spec, rowCount)} {
				inputs = slices.AppendSeq(inputs, slices.Chunk(set.X, set.Width()))
			}
			slices.SortFunc(inputs, slices.Compare)
			assert.Equal(t, 4*rowCount, len(slices.CompactFunc(inputs, slices.Equal)), "distinct inputs")
		})
	}
}

func TestZeroSigmaIsNoiseless(t *testing.T) {
	for _, spec := range listBuiltInSpecs(0) {
		set := drawTestSplit(t, spec, 20)
		for i, y := range set.Labels(0) {
			assert.InDelta(t, spec.Source.(Labeler).Label(convertToFloat64(set.Input(i))), y, 5e-7, formatSpec(spec))
		}
	}
}

// With a user-defined noise, Draw renders every galaxy before selection, as the paper's authors do.
func TestLazyRenderingPreservesDistribution(t *testing.T) {
	const rowCount = 3000
	computeStatistics := func(noise Noise) (columns [3][]float64) {
		set := drawTestSplit(t, Spec{Source: Galaxies, Noise: noise, Sigma: 0.1}, rowCount)
		for i, y := range set.Labels(0) {
			x := convertToFloat64(set.Input(i))
			for k, v := range []float64{y - floats.Sum(x), x[16*32+16], x[18*32+18] / floats.Sum(x)} {
				columns[k] = append(columns[k], v)
			}
		}
		return columns
	}
	lazy, eager := computeStatistics(Output), computeStatistics(noiseFunc(Output.Add))
	criticalDistance := 1.95 * math.Sqrt(2.0/rowCount) // At a significance level of 0.001.
	for k := range lazy {
		slices.Sort(lazy[k])
		slices.Sort(eager[k])
		assert.LessOrEqual(t, stat.KolmogorovSmirnov(lazy[k], nil, eager[k], nil), criticalDistance, "statistic %d", k)
	}
}

func TestDrawReturnsSamplingErrors(t *testing.T) {
	newNoise := func(modify func(e *Example)) Noise {
		return noiseFunc(func(_ *rand.Rand, e *Example, _ float64) error { modify(e); return nil })
	}
	for expected, spec := range map[string]Spec{
		"labels fell in [1, 1.2)":           {Source: selectingSource{squareSource{}, 0, 2}},
		"only 0 of 10000 labels":            {Noise: newNoise(func(e *Example) { e.Y = math.NaN() })},
		"has the input NaN":                 {Source: Wave, Noise: newNoise(func(e *Example) { e.X[0] = math.NaN() })},
		"length of X from 2 to 1":           {Noise: newNoise(func(e *Example) { e.X = e.X[:1] })},
		"σ_y = 1e+300: row 1 has the label": {Source: Wave, Sigma: 1e300},
	} {
		_, err := spec.Splits()
		assertOneLineError(t, err, expected)
	}
	_, err := Spec{}.Draw(3)
	assertOneLineError(t, err, "unknown split 3")
}

func BenchmarkSplits(b *testing.B) {
	for _, spec := range listBuiltInSpecs(0.05) {
		b.Run(formatSpec(spec), func(b *testing.B) {
			for b.Loop() {
				_, err := spec.Splits()
				require.NoError(b, err)
			}
		})
	}
}

func BenchmarkTwentyGalaxies(b *testing.B) {
	for b.Loop() {
		drawTestSplit(b, Spec{Source: Galaxies, Noise: Input, Sigma: 0.05}, 20)
	}
}
