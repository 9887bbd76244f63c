package score

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

const (
	// maxGroups bounds the cost of a resample, whatever the number of rows.
	maxGroups        = 1000
	minResamples     = 20
	maxResamples     = 100_000
	defaultResamples = 1000
	maxWorkerCount   = 4
	defaultLevel     = 0.95
)

// BootstrapOptions configure [Bootstrap]. The zero value gives the defaults.
type BootstrapOptions struct {
	Level     float64 // Confidence level; 0.95 by default.
	Resamples int     // From 20 to 100,000; 1,000 by default.
	Seed      uint64
}

// Intervals hold every score with its confidence interval.
type Intervals struct {
	Level    float64 `json:"level"`
	Estimate Scores  `json:"estimate"`
	Lower    Scores  `json:"lower"`
	Upper    Scores  `json:"upper"`
}

// Bootstrap is [Evaluation.Bootstrap] for Gaussian predictions.
func Bootstrap(y, mean, sigma []float64, options *BootstrapOptions) (Intervals, error) {
	e, err := Evaluate(y, mean, sigma, nil)
	if err != nil {
		return Intervals{}, err
	}
	return e.Bootstrap(options)
}

// Bootstrap returns every score with a percentile bootstrap interval. Nil options give the defaults. Beyond 1,000
// rows, it partitions the rows at random into 1,000 groups and resamples those, which estimates the same variance.
//
// The calibration errors and ENCE are distances, which sampling noise inflates. Resampling adds that noise a second
// time, so their intervals lie above 0 even for a calibrated model, and may lie above the estimate.
func (e *Evaluation) Bootstrap(options *BootstrapOptions) (Intervals, error) {
	options = cmp.Or(options, &BootstrapOptions{})
	level := cmp.Or(options.Level, defaultLevel)
	resampleCount := cmp.Or(options.Resamples, defaultResamples)
	if err := CheckLevel(level); err != nil {
		return Intervals{}, err
	}
	if resampleCount < minResamples || resampleCount > maxResamples {
		return Intervals{}, fmt.Errorf("resamples is %d: give %d to %d, or 0 for the default",
			resampleCount, minResamples, maxResamples)
	}
	if e.Len() < 2 {
		return Intervals{}, fmt.Errorf("y has %d row: a bootstrap interval needs at least 2", e.Len())
	}
	random := rand.New(rand.NewPCG(options.Seed, 0))
	groups := e.partitionRows(random)
	estimate, err := scoreGroups(groups, slices.Repeat([]float64{1}, len(groups)))
	if err != nil {
		return Intervals{}, err
	}
	replicates, err := scoreResamples(groups, resampleCount, random)
	if err != nil {
		return Intervals{}, err
	}

	intervals := Intervals{Level: level, Estimate: estimate}
	lower, upper := intervals.Lower.listFields(), intervals.Upper.listFields()
	tailCount := int(math.Round(float64(resampleCount-1) * (1 - level) / 2))
	for i, values := range replicates {
		slices.Sort(values)
		*lower[i].value, *upper[i].value = values[tailCount], values[resampleCount-1-tailCount]
	}
	return intervals, nil
}

// partitionRows accumulates the rows in at most maxGroups random groups of equal size.
func (e *Evaluation) partitionRows(random *rand.Rand) []accumulator {
	groups := make([]accumulator, min(e.Len(), maxGroups))
	positions := random.Perm(e.Len())
	workerCount := min(runtime.GOMAXPROCS(0), maxWorkerCount)
	var workers sync.WaitGroup
	for worker := range workerCount {
		// Each worker owns a range of groups, so that the order of the sums does not depend on workerCount.
		start, end := worker*len(groups)/workerCount, (worker+1)*len(groups)/workerCount
		workers.Go(func() {
			for row, position := range positions {
				if group := position % maxGroups; group >= start && group < end {
					e.accumulateRow(&groups[group], row)
				}
			}
		})
	}
	workers.Wait()
	return groups
}

// scoreResamples returns the scores of resampleCount resamples of the groups, as [score][resample].
func scoreResamples(groups []accumulator, resampleCount int, random *rand.Rand) ([][]float64, error) {
	replicates := make([][]float64, len(new(Scores).listFields()))
	for i := range replicates {
		replicates[i] = make([]float64, resampleCount)
	}
	var workers errgroup.Group
	workers.SetLimit(min(runtime.GOMAXPROCS(0), maxWorkerCount))
	for resample := range resampleCount {
		multiplicities := make([]float64, len(groups))
		for range groups {
			multiplicities[random.IntN(len(groups))]++
		}
		workers.Go(func() error {
			scores, err := scoreGroups(groups, multiplicities)
			for i, field := range scores.listFields() {
				replicates[i][resample] = *field.value
			}
			return err
		})
	}
	return replicates, workers.Wait()
}

// scoreGroups scores the sample that holds each group with its multiplicity.
func scoreGroups(groups []accumulator, multiplicities []float64) (Scores, error) {
	var total accumulator
	for i, multiplicity := range multiplicities {
		if multiplicity > 0 {
			total.addScaled(&groups[i], multiplicity)
		}
	}
	return total.computeScores()
}
