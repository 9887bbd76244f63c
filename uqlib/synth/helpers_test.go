package synth

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/deepuq/deepuq/uqlib/data"
)

// The property tests draw the same cases on every run.
var _ = flag.Set("rapid.seed", "1")

// listBuiltInSpecs returns every built-in source with every noise that supports it, at each of sigmas.
func listBuiltInSpecs(sigmas ...float64) (specs []Spec) {
	for _, sigma := range sigmas {
		for _, source := range Sources() {
			for _, noise := range Noises() {
				if noise != Poisson || source == Galaxies {
					specs = append(specs, Spec{Source: source, Noise: noise, Sigma: sigma, Seed: 1})
				}
			}
		}
	}
	return specs
}

func formatSpec(s Spec) string { return fmt.Sprint(s.Source.Name(), "/", s.Noise.Name(), "/", s.Sigma) }

func drawTestSplit(t require.TestingT, spec Spec, rowCount int) data.Set {
	spec.Test = rowCount
	set, err := spec.Draw(Test)
	require.NoError(t, err)
	return set
}

func assertOneLineError(t *testing.T, err error, expected string) {
	t.Helper()
	if assert.ErrorContains(t, err, expected) {
		assert.NotContains(t, err.Error(), "\n")
	}
}

func computeRMS(values []float64) float64 {
	return floats.Norm(values, 2) / math.Sqrt(float64(len(values)))
}

func convertToFloat64(values []float32) []float64 {
	converted := make([]float64, len(values))
	for i, v := range values {
		converted[i] = float64(v)
	}
	return converted
}

// squareSource is a user-defined source, y = x² on [0, 1).
type squareSource struct{}

func (squareSource) Name() string              { return "square" }
func (squareSource) Shape() []int              { return []int{1} }
func (squareSource) Label(x []float64) float64 { return x[0] * x[0] }
func (s squareSource) Draw(rng *rand.Rand, x []float64) float64 {
	x[0] = rng.Float64()
	return s.Label(x)
}

// selectingSource adds a label range to a source, and hides its other optional methods.
type selectingSource struct {
	Source
	low, high float64
}

func (s selectingSource) LabelRange() (low, high float64) { return s.low, s.high }

// noiseFunc is a user-defined noise.
type noiseFunc func(rng *rand.Rand, e *Example, sigmaY float64) error

func (noiseFunc) Name() string { return "custom" }
func (f noiseFunc) Add(rng *rand.Rand, e *Example, sigmaY float64) error {
	return f(rng, e, sigmaY)
}
