package preprocess

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// factor is one input column as a term of an additive model.
type factor struct {
	// levels holds each row's level index, below levelCount.
	levels     []int32
	levelCount int
}

// buildFactors returns a factor for each category, in order, and then one of quantile bins for each number.
func (p *Pipeline) buildFactors(in *Inputs) (factors []factor) {
	const binCount = 16
	for j, category := range p.Categories {
		factors = append(factors, factor{in.levels[j], len(category.Levels)})
	}
	for _, values := range in.numbers {
		sorted := slices.Sorted(slices.Values(values)) // NaNs sort first, and so share a bin.
		levels := make([]int32, len(values))
		for row, v := range values {
			rank, _ := slices.BinarySearch(sorted, v)
			levels[row] = int32(rank * binCount / len(values))
		}
		factors = append(factors, factor{levels, binCount})
	}
	return factors
}

// sumByLevel returns the sum of y and the row count for each level, over the given rows.
func (f factor) sumByLevel(y []float64, rows []int) (sums, counts []float64) {
	sums, counts = make([]float64, f.levelCount), make([]float64, f.levelCount)
	for _, row := range rows {
		sums[f.levels[row]] += y[row]
		counts[f.levels[row]]++
	}
	return sums, counts
}

// estimateEffectVariance returns the one-way ANOVA estimate of the variance of the levels' effects, and at least its
// standard error. y must have a mean near 0 and a variance near 1.
func (f factor) estimateEffectVariance(y []float64, rows []int) float64 {
	sums, counts := f.sumByLevel(y, rows)
	var betweenSquares, levelCount float64
	for level, count := range counts {
		if count > 0 {
			betweenSquares += sums[level] * sums[level] / count
			levelCount++
		}
	}
	degreesOfFreedom := max(float64(len(rows))-levelCount, 1)
	return max(betweenSquares-levelCount, math.Sqrt(2*levelCount)) / degreesOfFreedom
}

// fitAdditiveModel fits y, on the given rows where it is present, as a sum of one ridge-penalised effect for each
// factor, by backfitting. It returns the effects by factor and level, and the residuals of those rows.
func fitAdditiveModel(factors []factor, y []float64, rows []int) (effects [][]float64, residuals []float64) {
	const (
		sweepCount       = 12
		minNoiseVariance = 0.1
	)
	rows = slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return math.IsNaN(y[row]) })
	variances := make([]float64, len(factors))
	for j, f := range factors {
		variances[j] = f.estimateEffectVariance(y, rows)
		effects = append(effects, make([]float64, f.levelCount))
	}
	residuals = slices.Clone(y)
	if len(rows) == 0 {
		return effects, residuals
	}
	noiseVariance := max(1-floats.Sum(variances), minNoiseVariance)
	for range sweepCount {
		for j, f := range factors {
			penalty := noiseVariance / variances[j]
			steps, counts := f.sumByLevel(residuals, rows)
			for level := range steps {
				steps[level] = (steps[level] - penalty*effects[j][level]) / (counts[level] + penalty)
				effects[j][level] += steps[level]
			}
			for _, row := range rows {
				residuals[row] -= steps[f.levels[row]]
			}
		}
	}
	return effects, residuals
}
