package synth

import (
	"cmp"
	"fmt"
	"math"

	"github.com/deepuq/deepuq/uqlib/data"
)

// Limits on one split.
const (
	MaxRows   = 10_000_000
	MaxValues = 1 << 28 // Row count × input width: 1 GiB.
)

// The row counts of a source that is not a [Sizer].
const defaultTrainRows, defaultValidationRows, defaultTestRows = 2000, 500, 1000

// maxSigmaPerRange bounds σ_y in widths of the label range, since the rejection rate of selection grows with σ_y.
const maxSigmaPerRange = 5

// Spec describes a data set completely. The zero value is noiseless [Lines] at the paper's sizes.
type Spec struct {
	// Source defaults to [Lines].
	Source Source
	// Noise defaults to [Output].
	Noise Noise
	// Sigma is the noise level σ_y, in the label's units. Zero gives noiseless data.
	Sigma float64
	// Seed determines every split.
	Seed uint64
	// Train, Validation and Test are row counts. Zero gives the source's default.
	Train, Validation, Test int
}

// Split identifies one part of a data set.
type Split int

// The three splits, each drawn from its own random stream.
const (
	Train Split = iota
	Validation
	Test
)

func (s Split) isValid() bool { return s >= Train && s <= Test }

// String returns "train", "validation" or "test".
func (s Split) String() string {
	if !s.isValid() {
		return fmt.Sprintf("Split(%d)", int(s))
	}
	return [...]string{"train", "validation", "test"}[s] // These also label the random streams.
}

// WithDefaults returns s with defaults for a nil Source, a nil Noise and zero row counts.
func (s Spec) WithDefaults() Spec {
	if s.Source == nil {
		s.Source = Lines
	}
	if s.Noise == nil {
		s.Noise = Output
	}
	defaults := Spec{Train: defaultTrainRows, Validation: defaultValidationRows, Test: defaultTestRows}
	if sizer, ok := s.Source.(Sizer); ok {
		defaults.Train, defaults.Validation, defaults.Test = sizer.Sizes()
	}
	s.Train = cmp.Or(s.Train, defaults.Train)
	s.Validation = cmp.Or(s.Validation, defaults.Validation)
	s.Test = cmp.Or(s.Test, defaults.Test)
	return s
}

// Check returns an error if Sigma or a row count is out of range, or if Noise does not support Source.
// With a [Selector], Sigma may be at most five times the width of the label range: 10 for the paper's data.
func (s Spec) Check() error {
	s = s.WithDefaults()
	if err := cmp.Or(checkSigma("σ_y", s.Sigma), s.checkSelection()); err != nil {
		return err
	}
	width, err := computeInputWidth(s.Source)
	if err != nil {
		return err
	}
	maxRowCount := computeMaxRowCount(width)
	for split, rowCount := range s.rowCounts() {
		if rowCount < 1 || rowCount > maxRowCount {
			return fmt.Errorf("the %v split has %d rows: use 1 to %d, or 0 for the default", Split(split), rowCount, maxRowCount)
		}
	}
	rng := newRandomStream(s.Seed, "check")
	trial := Example{Source: s.Source, X: make([]float64, width)}
	trial.Y = s.Source.Draw(rng, trial.X)
	return s.Noise.Add(rng, &trial, s.Sigma)
}

// checkSelection validates the label range of a [Selector], and Sigma against it.
func (s Spec) checkSelection() error {
	bins := newLabelBins(s.Source)
	if bins == nil {
		return nil
	}
	if !(bins.low < bins.high) || math.IsInf(bins.high-bins.low, 0) {
		return fmt.Errorf("data set %q has the label range [%v, %v): give finite bounds in increasing order",
			s.Source.Name(), bins.low, bins.high)
	}
	if maxSigma := maxSigmaPerRange * (bins.high - bins.low); s.Sigma > maxSigma {
		return fmt.Errorf("σ_y is %v, too large for labels in [%v, %v): use at most %v",
			s.Sigma, bins.low, bins.high, maxSigma)
	}
	return nil
}

// Symmetries returns the source's permutations of the input (see [Symmetric] and [Galaxies]). It returns nil if the
// source has none, or if the noise is user-defined, since that may not be invariant under the permutations.
func (s Spec) Symmetries() [][]int32 {
	s = s.WithDefaults()
	source, isSymmetric := s.Source.(Symmetric)
	if _, isBuiltIn := s.Noise.(stagedNoise); !isSymmetric || !isBuiltIn {
		return nil
	}
	return source.Symmetries()
}

// rowCounts is indexed by [Split].
func (s Spec) rowCounts() [3]int { return [3]int{s.Train, s.Validation, s.Test} }

// wrapSpecError prefixes err with the source, the noise and σ_y.
func (s Spec) wrapSpecError(err error) error {
	return fmt.Errorf("%s data with %s noise of σ_y = %v: %w", s.Source.Name(), s.Noise.Name(), s.Sigma, err)
}

func checkSigma(name string, sigma float64) error {
	if !(sigma >= 0) || math.IsInf(sigma, 0) {
		return fmt.Errorf("%s is %v: use a finite number, 0 or more", name, sigma)
	}
	return nil
}

func computeMaxRowCount(inputWidth int) int { return min(MaxRows, MaxValues/inputWidth) }

// computeInputWidth returns the number of values in one input of source, or an error if its shape is invalid.
func computeInputWidth(source Source) (int, error) {
	shape := source.Shape()
	isValid := len(shape) == 1 || len(shape) == 3
	width := 1.0 // A product of ints could overflow.
	for _, size := range shape {
		width *= float64(size)
		isValid = isValid && size >= 1
	}
	if !isValid || width > MaxValues {
		return 0, fmt.Errorf(
			"data set %q has the shape %v: use [features] or [channels, height, width], with 1 to %d values",
			source.Name(), shape, MaxValues)
	}
	return data.Set{Shape: shape}.Width(), nil
}
