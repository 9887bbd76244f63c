package score

import (
	"cmp"
	"fmt"
	"math"
)

// Distribution is a predictive distribution for each row, such as predict.Predictions.
type Distribution interface {
	// PIT returns each row's cumulative probability at y.
	PIT(y []float64) ([]float64, error)
	// LogDensity returns the natural logarithm of each row's density at y.
	LogDensity(y []float64) ([]float64, error)
	// Quantiles returns, for each probability, that quantile of every row.
	Quantiles(probabilities ...float64) ([][]float64, error)
}

const (
	// gridSteps divides the probabilities so that the grid has the bounds of all averaged intervals.
	gridSteps = 2 * (averagedLevelCount + 1)
	// maxExactRows is the number of rows up to which every quantile on the grid is computed. Beyond it they are
	// interpolated between knots that are at most maxKnotSpacing probits apart.
	maxExactRows   = 20_000
	maxKnotSpacing = 0.2
)

// computeDistributionTerms returns each row's terms and PIT.
func computeDistributionTerms(y []float64, d Distribution) (terms []rowTerms, pit []float64, err error) {
	logDensity, err := d.LogDensity(y)
	if err != nil {
		return nil, nil, err
	}
	rawPIT, err := d.PIT(y)
	if err != nil {
		return nil, nil, err
	}
	err = CheckColumns(Column{Name: "y", Values: y}, Column{Name: "the log density", Values: logDensity},
		Column{Name: "the PIT", Values: rawPIT})
	if err = cmp.Or(err, CheckPIT(rawPIT)); err != nil {
		return nil, nil, err
	}
	terms = make([]rowTerms, len(y))
	belowCounts := make([]uint8, len(y)) // of the grid's quantiles that are below y
	equalCounts := make([]uint8, len(y))
	err = visitQuantileGrid(d, len(y), func(step int, quantiles []float64) {
		weights := computeGridWeights(step)
		for row, quantile := range quantiles {
			weights.addQuantile(&terms[row], y[row]-quantile)
			if quantile < y[row] {
				belowCounts[row]++
			} else if quantile == y[row] {
				equalCounts[row]++
			}
		}
	})
	if err != nil {
		return nil, nil, err
	}
	pit = make([]float64, len(y))
	for row, probability := range rawPIT {
		if equalCounts[row] > 1 { // y is a point mass. Multiples of φ are equidistributed modulo 1.
			_, fraction := math.Modf(float64(row+1) * math.Phi)
			probability = (float64(belowCounts[row]) + 0.5 + fraction*float64(equalCounts[row])) / gridSteps
		}
		pit[row] = probability
		terms[row].nll = -logDensity[row]
		terms[row].coveringLevel = math.Abs(2*probability - 1)
	}
	return terms, pit, nil
}

// gridWeights are the weights of one quantile's pinball loss in the scores.
type gridWeights struct {
	probability, check, interval float64
	step                         int
}

func computeGridWeights(step int) gridWeights {
	w := gridWeights{probability: float64(step) / gridSteps, step: step}
	if step%2 == 0 {
		w.check = 1.0 / averagedLevelCount
	}
	// The Winkler score of a central interval is the sum of its bounds' pinball losses, divided by one tail's probability.
	if step != gridSteps/2 {
		w.interval = 1 / min(w.probability, 1-w.probability) / averagedLevelCount
	}
	return w
}

// addQuantile adds the loss of a quantile whose residual is y − quantile.
func (w gridWeights) addQuantile(terms *rowTerms, residual float64) {
	loss := max(w.probability*residual, (w.probability-1)*residual)
	terms.checkScore += w.check * loss
	terms.intervalScore += w.interval * loss
	// CRPS is twice the integral of the loss over all probabilities. The trapezoidal rule's values at 0 and 1 are
	// those of the outermost quantiles.
	terms.crps += 2 * loss / gridSteps
	switch w.step {
	case 1:
		terms.crps += max(-residual, 0) / gridSteps
	case gridSteps - 1:
		terms.crps += max(residual, 0) / gridSteps
	}
}

// visitQuantileGrid calls visit with every row's quantile at each probability step/gridSteps, in ascending order.
func visitQuantileGrid(d Distribution, rowCount int, visit func(step int, quantiles []float64)) error {
	computeProbit := func(step int) float64 { return HalfWidth(2*float64(step)/gridSteps - 1) }
	var previous []float64
	interpolated := make([]float64, rowCount)
	for previousStep := 0; previousStep < gridSteps-1; {
		step := previousStep + 1
		for rowCount > maxExactRows && previousStep > 0 && step < gridSteps-1 &&
			computeProbit(step+1)-computeProbit(previousStep) <= maxKnotSpacing {
			step++
		}
		quantiles, err := d.Quantiles(float64(step) / gridSteps)
		if err != nil {
			return err
		}
		if len(quantiles) != 1 || len(quantiles[0]) != rowCount {
			return fmt.Errorf("the distribution's quantiles do not have one value for each of the %d rows", rowCount)
		}
		for between := previousStep + 1; between < step; between++ {
			start := computeProbit(previousStep)
			weight := (computeProbit(between) - start) / (computeProbit(step) - start)
			for row, quantile := range quantiles[0] {
				interpolated[row] = previous[row] + weight*(quantile-previous[row])
			}
			visit(between, interpolated)
		}
		visit(step, quantiles[0])
		previous, previousStep = quantiles[0], step
	}
	return nil
}
