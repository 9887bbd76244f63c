package synth

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/deepuq/deepuq/uqlib/data"
)

// ErrNoTruth is wrapped by the error of [Spec.Truth] for data whose true σ it cannot compute.
var ErrNoTruth = errors.New("the true σ is not known")

// minInputSigma is the smallest non-zero σ_y of input noise with a true σ. Below it, the float32 rounding of the
// inputs is no longer negligible.
const minInputSigma = 1e-5

// gaussianCutoff is the number of standard deviations of a Gaussian that are integrated on each side of its mean.
const gaussianCutoff = 6.5

// Truth returns, for each input in set, the mean and standard deviation of the label given that input, under the
// distribution that s draws from, selection included. No model can do better on average. The result is independent
// of the labels in set, and of the seed and row counts of s.
//
// It supports every built-in pair of source and noise, with σ_y = 0 or at least 1e-5 if there is noise on the input,
// and a user-defined [Labeler] that is not a [Selector] under [Output], [Varying] or [Heavy].
// For others it returns [ErrNoTruth].
func (s Spec) Truth(ctx context.Context, set data.Set) (mean, sigma []float64, err error) {
	return s.computeTruth(ctx, set, 1)
}

// computeTruth multiplies the resolution of every quadrature grid by refinementFactor.
func (s Spec) computeTruth(ctx context.Context, set data.Set, refinementFactor int) (mean, sigma []float64, err error) {
	s = s.WithDefaults()
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	if err := s.Check(); err != nil {
		return nil, nil, err
	}
	if err := set.Check(); err != nil {
		return nil, nil, err
	}
	if shape := s.Source.Shape(); !slices.Equal(set.Shape, shape) {
		return nil, nil, fmt.Errorf("the inputs have the shape %v, not the %v of data set %q: give rows drawn from it",
			set.Shape, shape, s.Source.Name())
	}
	newPosterior, labels, err := s.prepareInference(refinementFactor)
	if err != nil {
		return nil, nil, s.wrapSpecError(err)
	}

	rowCount := set.Len()
	mean, sigma = make([]float64, rowCount), make([]float64, rowCount)
	group, ctx := errgroup.WithContext(ctx)
	workerCount := min(runtime.GOMAXPROCS(0), rowCount)
	for worker := range workerCount {
		group.Go(func() error {
			computePosterior := newPosterior()
			x := make([]float64, set.Width())
			start, end := worker*rowCount/workerCount, (worker+1)*rowCount/workerCount
			for row := start; row < end && ctx.Err() == nil; row++ {
				for i, v := range set.Input(row) {
					x[i] = float64(v)
				}
				mean[row], sigma[row] = labels.computeMeanAndSigma(computePosterior(x))
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	if row := slices.IndexFunc(sigma, math.IsNaN); row >= 0 {
		err := fmt.Errorf("the input in row %d has probability 0: give rows drawn from this data set", row+1)
		return nil, nil, s.wrapSpecError(err)
	}
	return mean, sigma, nil
}

// pointMass is a value of the clean label, with a weight proportional to its probability.
type pointMass struct{ value, weight float64 }

// posteriorFunc returns the distribution of the clean label given the input x, before selection.
// It may reuse the memory of its result, so each goroutine needs its own.
type posteriorFunc func(x []float64) []pointMass

// posteriorFactory returns a posteriorFunc for one goroutine.
type posteriorFactory func() posteriorFunc

// invertibleSource is a Source that can infer its clean label from a noisy input.
type invertibleSource interface {
	newPosteriorFactory(noise inputNoise, level float64, refinementFactor int) posteriorFactory
}

// priorSource is a Source that can compute the distribution of its clean label before selection.
type priorSource interface {
	computeLabelPrior(refinementFactor int) []pointMass
}

// priorCellWidth is the resolution of the label's prior. It divides the width of the paper's bins.
const priorCellWidth = 0.001

// prepareInference returns the two steps of [Spec.Truth]: from an input to the clean label, and from that to the label.
func (s Spec) prepareInference(refinementFactor int) (posteriorFactory, *labelModel, error) {
	newUnsupportedError := func(subject string) error {
		return fmt.Errorf("%w for %s: score against the labels instead", ErrNoTruth, subject)
	}
	noise, isBuiltIn := s.Noise.(stagedNoise)
	if !isBuiltIn {
		return nil, nil, newUnsupportedError("a user-defined noise")
	}
	level := noise.computeStageLevel(s.Sigma)
	if level == 0 {
		noise = stagedNoise{}
	}
	labels := &labelModel{noise: noise.label, level: level}
	if bins := newLabelBins(s.Source); bins != nil && level > 0 {
		source, hasPrior := s.Source.(priorSource)
		if !hasPrior {
			return nil, nil, newUnsupportedError("a user-defined source that selects its labels")
		}
		labels.setSelection(bins, source.computeLabelPrior(refinementFactor))
	}
	labeler, isLabeler := s.Source.(Labeler)
	source, isInvertible := s.Source.(invertibleSource)
	switch {
	case noise.input == nil && isLabeler:
		computePosterior := func(x []float64) []pointMass { return []pointMass{{labeler.Label(x), 1}} }
		return func() posteriorFunc { return computePosterior }, labels, nil
	case noise.input == nil:
		return nil, nil, fmt.Errorf("%w without the clean label: give the source a Label method", ErrNoTruth)
	case !isInvertible:
		return nil, nil, newUnsupportedError("input noise on a user-defined source")
	case s.Sigma < minInputSigma:
		return nil, nil, fmt.Errorf("%w for input noise this small: use σ_y = 0, or at least %v", ErrNoTruth, minInputSigma)
	}
	return source.newPosteriorFactory(noise.input, level, refinementFactor), labels, nil
}
