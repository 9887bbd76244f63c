package synth

import (
	"fmt"
	"math/rand/v2"

	"github.com/deepuq/deepuq/uqlib/data"
)

// Splits draws all three splits.
func (s Spec) Splits() (data.Splits, error) {
	var splits data.Splits
	for split, set := range []*data.Set{Train: &splits.Train, Validation: &splits.Validation, Test: &splits.Test} {
		var err error
		if *set, err = s.Draw(Split(split)); err != nil {
			return data.Splits{}, err
		}
	}
	return splits, nil
}

// Draw returns one split, in random order. It is independent of the row counts of the other two.
// Values are computed in float64 and rounded once.
func (s Spec) Draw(split Split) (data.Set, error) {
	s = s.WithDefaults()
	if !split.isValid() {
		return data.Set{}, fmt.Errorf("unknown split %d: use synth.Train, synth.Validation or synth.Test", int(split))
	}
	if err := s.Check(); err != nil {
		return data.Set{}, err
	}
	set, err := s.drawRows(newRandomStream(s.Seed, split.String()), s.rowCounts()[split])
	if err != nil {
		return data.Set{}, s.wrapSpecError(err)
	}
	return set, nil
}

// drawRows draws rowCount rows by rejection sampling.
func (s Spec) drawRows(rng *rand.Rand, rowCount int) (data.Set, error) {
	set := data.Set{Shape: s.Source.Shape(), Y: make([]float32, rowCount)}
	set.X = make([]float32, rowCount*set.Width())
	example := Example{Source: s.Source, X: make([]float64, set.Width())}
	proposeLabel, completeInput := s.newSampler(rng, &example)
	quota := newBinQuota(newLabelBins(s.Source), rowCount, rng)

	// Bins of low probability fill last, so the rows are written in a random order.
	for _, row := range rng.Perm(rowCount) {
		for isAccepted := false; !isAccepted; {
			err := proposeLabel()
			if err == nil {
				isAccepted, err = quota.acceptLabel(float32(example.Y))
			}
			if err != nil {
				return data.Set{}, err
			}
		}
		if err := completeInput(); err != nil {
			return data.Set{}, err
		}
		set.Y[row] = float32(example.Y)
		input := set.Input(row)
		for i, v := range example.X {
			input[i] = float32(v)
		}
	}
	return set, set.Check()
}

// lazySource is a Source whose label is much cheaper than its input, which is then computed only for accepted rows.
type lazySource interface {
	// newLazySampler returns a function that draws a clean label, and one that fills x with the input of the last label.
	newLazySampler() (drawLabel func(*rand.Rand) float64, fillInput func(x []float64))
}

// newSampler returns the two stages of drawing into e. After proposeLabel, e.Y is a noisy label; after completeInput,
// e.X is its noisy input.
func (s Spec) newSampler(rng *rand.Rand, e *Example) (proposeLabel, completeInput func() error) {
	source, isLazy := s.Source.(lazySource)
	noise, isStaged := s.Noise.(stagedNoise)
	if isLazy && isStaged {
		drawLabel, fillInput := source.newLazySampler()
		proposeLabel = func() error {
			e.Y = noise.addToLabel(rng, drawLabel(rng), s.Sigma)
			return nil
		}
		completeInput = func() error {
			fillInput(e.X)
			return noise.addToInput(rng, e, s.Sigma)
		}
		return proposeLabel, completeInput
	}
	buffer := e.X // A user-defined noise may replace e.X.
	proposeLabel = func() error {
		clear(buffer)
		e.X = buffer
		e.Y = s.Source.Draw(rng, buffer)
		if err := s.Noise.Add(rng, e, s.Sigma); err != nil {
			return err
		}
		if len(e.X) != len(buffer) {
			return fmt.Errorf("the noise changed the length of X from %d to %d: it must preserve it", len(buffer), len(e.X))
		}
		return nil
	}
	return proposeLabel, func() error { return nil }
}
