// Package synth draws synthetic regression data with known noise, and computes the true mean and σ of the label
// given the input.
//
// A [Source] generates clean examples, a [Noise] corrupts them, and a [Spec] combines the two with a noise level σ_y,
// a seed and the sizes of the splits. The built-in ones include those of the DeepUQ paper (arXiv:2411.08587).
package synth

import "math/rand/v2"

// Source generates clean examples. It may also be a [Sizer], [Selector], [Labeler], [Propagator] or [Symmetric].
type Source interface {
	// Name returns a short identifier, for tables and configuration.
	Name() string
	// Shape returns the shape of one input: [features] or [channels, height, width].
	Shape() []int
	// Draw fills x with one clean input and returns its clean label, taking all randomness from rng.
	Draw(rng *rand.Rand, x []float64) (y float64)
}

// Noise corrupts clean examples.
type Noise interface {
	// Name returns a short identifier, for tables and configuration.
	Name() string
	// Add adds noise of level sigmaY to e.X, e.Y or both, taking all randomness from rng.
	// It returns an error if the noise does not support e.Source.
	Add(rng *rand.Rand, e *Example, sigmaY float64) error
}

// Sizer is a Source with its own default row counts. Other sources have 2,000, 500 and 1,000.
type Sizer interface {
	Sizes() (train, validation, test int)
}

// Selector is a Source whose data sets have the same row count in each of ten equal bins of the label in [low, high).
// Rows are selected after noise is added.
type Selector interface {
	LabelRange() (low, high float64)
}

// Labeler is a Source whose clean label is a known function of its clean input.
type Labeler interface {
	Label(x []float64) float64
}

// Propagator is a Source that supports noise on its input.
type Propagator interface {
	// Measured returns the subslice of x that receives noise, and the norm of the label's gradient with respect to
	// that subslice, so that σ_y = slope·σ_x.
	Measured(x []float64) (measured []float64, slope float64)
}

// Symmetric is a Source whose label is invariant under some permutations of the input.
type Symmetric interface {
	// Symmetries returns permutations p, the identity first. The permuted input is x[p[0]], x[p[1]], ….
	Symmetries() [][]int32
}
