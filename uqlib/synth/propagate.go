package synth

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// Propagate returns the first-order σ_y of y = f(x), as in the paper's Appendix C:
//
//	σ_y² = Σ_i Σ_j (∂f/∂x_i)·(∂f/∂x_j)·σ_i·σ_j·ρ_ij
//
// gradient holds ∂f/∂x and sigmaX the inputs' σ. A nil correlation ρ means independent inputs.
func Propagate(gradient, sigmaX []float64, correlation mat.Symmetric) (sigmaY float64, err error) {
	if len(gradient) == 0 || len(gradient) != len(sigmaX) {
		return 0, fmt.Errorf(
			"there are %d derivatives and %d values of σ_x: give one of each for every input",
			len(gradient),
			len(sigmaX),
		)
	}
	terms := make([]float64, len(gradient))
	for i, sigma := range sigmaX {
		if err := checkSigma(fmt.Sprintf("σ_x of input %d", i+1), sigma); err != nil {
			return 0, err
		}
		if terms[i] = gradient[i] * sigma; math.IsNaN(terms[i]) || math.IsInf(terms[i], 0) {
			return 0, fmt.Errorf("the derivative for input %d is %v: give a finite number", i+1, gradient[i])
		}
	}
	if correlation == nil {
		return floats.Norm(terms, 2), nil
	}
	if n := correlation.SymmetricDim(); n != len(terms) {
		return 0, fmt.Errorf("the correlation matrix is %d×%d: give one row for each of the %d inputs", n, n, len(terms))
	}
	const tolerance = 1e-9
	for i := range terms {
		if diagonal := correlation.At(i, i); !(math.Abs(diagonal-1) < tolerance) {
			return 0, fmt.Errorf(
				"input %d has a correlation of %v with itself: give correlations, not covariances",
				i+1,
				diagonal,
			)
		}
	}
	vector := mat.NewVecDense(len(terms), terms)
	variance := mat.Inner(vector, correlation, vector)
	if !(variance >= -tolerance*floats.Dot(terms, terms)) {
		return 0, fmt.Errorf("the correlations give a variance of %v: use a positive semi-definite matrix", variance)
	}
	return math.Sqrt(max(variance, 0)), nil
}

// InputSigma returns the σ_x that [Input] adds to each measured input of e, which propagates to sigmaY.
func (e Example) InputSigma(sigmaY float64) (sigmaX float64, err error) {
	if err := checkSigma("σ_y", sigmaY); err != nil {
		return 0, err
	}
	if err := e.validate(); err != nil {
		return 0, err
	}
	_, sigmaX, err = e.resolveInputNoise(sigmaY)
	return sigmaX, err
}

// MonteCarloSigma checks the propagation by simulation. It adds N(0, sigmaX²) to the measured inputs of e, computes
// the label of the noisy input, and returns its standard deviation over drawCount draws, from 2 to [MaxRows].
// The relative error is about 1/√(2·drawCount). The source must be a [Propagator] and a [Labeler].
func (e Example) MonteCarloSigma(sigmaX float64, drawCount int, seed uint64) (sigmaY float64, err error) {
	if err := checkSigma("σ_x", sigmaX); err != nil {
		return 0, err
	}
	if err := e.validate(); err != nil {
		return 0, err
	}
	if maxCount := computeMaxRowCount(len(e.X)); drawCount < 2 || drawCount > maxCount {
		return 0, fmt.Errorf("the number of draws is %d: use 2 to %d", drawCount, maxCount)
	}
	source, ok := e.Source.(interface {
		Propagator
		Labeler
	})
	if !ok {
		return 0, fmt.Errorf(
			"data set %q cannot label a noisy input: give it the methods Measured and Label",
			e.Source.Name(),
		)
	}
	rng := newRandomStream(seed, "monte carlo")
	noisy := slices.Clone(e.X)
	labels := make([]float64, drawCount)
	for i := range labels {
		copy(noisy, e.X)
		measured, _ := source.Measured(noisy)
		addGaussianNoise(rng, measured, sigmaX)
		labels[i] = source.Label(noisy)
	}
	return stat.StdDev(labels, nil), nil
}

// resolveInputNoise returns the subslice of e.X that receives noise, and the σ_x that propagates to sigmaY.
func (e Example) resolveInputNoise(sigmaY float64) (measured []float64, sigmaX float64, err error) {
	source, ok := e.Source.(Propagator)
	if !ok {
		return nil, 0, fmt.Errorf(
			"data set %q is not a Propagator: give it a Measured method, or use output noise",
			e.Source.Name(),
		)
	}
	measured, slope := source.Measured(e.X)
	if !(slope > 0) {
		return nil, 0, fmt.Errorf(
			"data set %q has a slope of %v, so no input noise propagates to σ_y: use a slope above 0, or output noise",
			e.Source.Name(),
			slope,
		)
	}
	return measured, sigmaY / slope, nil
}
