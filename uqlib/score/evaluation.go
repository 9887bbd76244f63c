package score

import (
	"math"
	"slices"
	"sync"
)

// Evaluation holds predictions with their observed values, ready to be scored as a whole, in subsets or in resamples.
// It shares the slices that it was given.
type Evaluation struct {
	y, mean, sigma []float64
	// terms and pit are nil for Gaussian predictions, whose terms have closed forms.
	terms []rowTerms
	pit   []float64
	// sigmaEdges and residualEdges rank σ and |y − mean|.
	sigmaEdges, residualEdges percentileEdges
}

// rowTerms are one row's contributions to the scores that depend on the distribution's shape.
type rowTerms struct {
	nll, crps, checkScore, intervalScore float64
	// coveringLevel is the level of the narrowest central interval that contains y.
	coveringLevel float64
}

// Evaluate prepares predictions for scoring. mean and sigma are the moments of each row's distribution;
// if distribution is nil, they define a Gaussian.
func Evaluate(y, mean, sigma []float64, distribution Distribution) (*Evaluation, error) {
	if err := checkStandardized(y, mean, sigma); err != nil {
		return nil, err
	}
	e := &Evaluation{y: y, mean: mean, sigma: sigma}
	if distribution != nil {
		var err error
		if e.terms, e.pit, err = computeDistributionTerms(y, distribution); err != nil {
			return nil, err
		}
	}
	e.rankRows()
	return e, nil
}

func (e *Evaluation) rankRows() {
	var sorting sync.WaitGroup
	defer sorting.Wait()
	sorting.Go(func() { e.sigmaEdges = findPercentileEdges(slices.Clone(e.sigma)) })
	absResiduals := make([]float64, len(e.y))
	for row, y := range e.y {
		absResiduals[row] = math.Abs(y - e.mean[row])
	}
	e.residualEdges = findPercentileEdges(absResiduals)
}

// Len returns the number of rows.
func (e *Evaluation) Len() int { return len(e.y) }

// Rows returns the evaluation of the rows at the given indices, of which there must be at least one.
func (e *Evaluation) Rows(indices []int) *Evaluation {
	subset := &Evaluation{
		y:     selectRows(e.y, indices),
		mean:  selectRows(e.mean, indices),
		sigma: selectRows(e.sigma, indices),
		terms: selectRows(e.terms, indices),
		pit:   selectRows(e.pit, indices),
	}
	subset.rankRows()
	return subset
}

func selectRows[T any](values []T, indices []int) []T {
	if values == nil {
		return nil
	}
	selected := make([]T, len(indices))
	for i, index := range indices {
		selected[i] = values[index]
	}
	return selected
}

// Scores returns every score.
func (e *Evaluation) Scores() (Scores, error) { return e.accumulateAll().computeScores() }

// PIT returns each row's probability integral transform. At a point mass it is spread over the mass's range of
// probabilities, so that it is uniform for any calibrated distribution. The caller must not change the values.
func (e *Evaluation) PIT() []float64 {
	if e.pit != nil {
		return e.pit
	}
	pit, _ := PIT(e.y, e.mean, e.sigma) // Evaluate has validated the input.
	return pit
}

func (e *Evaluation) accumulateAll() *accumulator {
	total := new(accumulator)
	for row := range e.y {
		e.accumulateRow(total, row)
	}
	return total
}

func (e *Evaluation) accumulateRow(a *accumulator, row int) {
	sigma := e.sigma[row]
	absResidual := math.Abs(e.y[row] - e.mean[row])
	if e.terms != nil {
		a.addTerms(e.terms[row])
	} else {
		a.addTerms(computeGaussianTerms(absResidual/sigma, sigma))
	}
	a.sums[sumAbsResidual] += absResidual

	bin := e.sigmaEdges.findBin(sigma)
	a.bySigma.rowCounts[bin]++
	a.bySigma.variances[bin] += sigma * sigma
	a.bySigma.squaredResiduals[bin] += absResidual * absResidual
	bin = e.residualEdges.findBin(absResidual)
	a.byResidual.rowCounts[bin]++
	a.byResidual.squaredResiduals[bin] += absResidual * absResidual
}
