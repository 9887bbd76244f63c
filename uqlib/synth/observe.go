package synth

import (
	"fmt"
	"slices"
)

// Example is one input with its label.
type Example struct {
	Source Source
	X      []float64
	Y      float64
}

// Observe returns noisy copies of clean examples, such as those of [Line] and [Galaxy.Example].
// A nil noise is [Output]. Unlike [Spec.Draw], it does not select on the label.
func Observe(noise Noise, sigmaY float64, seed uint64, clean ...Example) ([]Example, error) {
	if err := checkSigma("σ_y", sigmaY); err != nil {
		return nil, err
	}
	noise = Spec{Noise: noise}.WithDefaults().Noise
	rng := newRandomStream(seed, "observe")
	noisy := slices.Clone(clean)
	for i := range noisy {
		if err := noisy[i].validate(); err != nil {
			return nil, err
		}
		noisy[i].X = slices.Clone(noisy[i].X)
		if err := noise.Add(rng, &noisy[i], sigmaY); err != nil {
			return nil, err
		}
	}
	return noisy, nil
}

// validate returns an error unless e.X has the input width of e.Source.
func (e Example) validate() error {
	if e.Source == nil {
		return fmt.Errorf("the example with label %v has no Source: set it", e.Y)
	}
	width, err := computeInputWidth(e.Source)
	if err == nil && len(e.X) != width {
		err = fmt.Errorf("the example has %d input values: data set %q requires %d", len(e.X), e.Source.Name(), width)
	}
	return err
}
