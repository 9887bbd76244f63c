package synth

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWithDefaults(t *testing.T) {
	assert.Equal(t, Spec{Lines, Output, 0, 0, 90_000, 10_000, 10_000}, Spec{}.WithDefaults())
	assert.Equal(t, Spec{Galaxies, Output, 0, 0, 4500, 500, 7}, Spec{Source: Galaxies, Test: 7}.WithDefaults())
	assert.Equal(t,
		Spec{squareSource{}, Heavy, 0, 0, 2000, 500, 1000}, Spec{Source: squareSource{}, Noise: Heavy}.WithDefaults())
}

// reshapedSource overrides the shape of a source.
type reshapedSource struct {
	Source
	shape []int
}

func (r reshapedSource) Shape() []int { return r.shape }

func TestCheckRejectsInvalidSpecs(t *testing.T) {
	for expected, spec := range map[string]Spec{
		"σ_y is -0.1":                  {Sigma: -0.1},
		"σ_y is NaN":                   {Sigma: math.NaN()},
		"σ_y is +Inf":                  {Source: Wave, Sigma: math.Inf(1)},
		"use at most 10":               {Sigma: 1e6},
		"validation split has -1 rows": {Validation: -1},
		"use 1 to 10000000":            {Train: MaxRows + 1},
		"use 1 to 262144":              {Source: Galaxies, Test: 300_000},
		`"0d" has none`:                {Noise: Poisson},
		"give it a Measured method":    {Source: squareSource{}, Noise: Input},
		"has the shape [2 2]":          {Source: reshapedSource{squareSource{}, []int{2, 2}}},
		"has the shape [0]":            {Source: reshapedSource{squareSource{}, []int{0}}},
		"label range [1, 1)":           {Source: selectingSource{squareSource{}, 1, 1}},
	} {
		assertOneLineError(t, spec.Check(), expected)
		_, err := spec.Splits()
		assertOneLineError(t, err, expected)
	}
}

func TestSymmetriesRequireSymmetricSourceAndBuiltInNoise(t *testing.T) {
	for _, spec := range []Spec{{}, {Source: Wave}, {Source: Galaxies, Noise: noiseFunc(Input.Add)}} {
		assert.Nil(t, spec.Symmetries(), formatSpec(spec.WithDefaults()))
	}
}
