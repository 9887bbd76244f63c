package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	curveLevelCount = 100 // of the calibration curve
	percentileCount = 100 // equal fractions into which ranked rows are divided
	// rankBinCount has a bin for the rows between two percentile edges, and one for the rows equal to each edge.
	rankBinCount = 2*percentileCount - 1
	// coverageLevel is the level of Scores.Coverage90.
	coverageLevel = 0.9
)

// Indices of accumulator.sums.
const (
	sumRows = iota
	sumAbsResidual
	sumNLL
	sumCRPS
	sumCheckScore
	sumIntervalScore
	sumCovered
	sumCount
)

// rankSums holds a sum for each rank bin.
type rankSums = [rankBinCount]float64

// accumulator holds the sums over rows from which every score follows. Accumulators can be added, so the bootstrap
// resamples without visiting the rows again.
type accumulator struct {
	sums [sumCount]float64
	// firstCovered counts rows by the first level of the calibration curve that covers them.
	firstCovered [curveLevelCount]float64
	bySigma      struct{ rowCounts, variances, squaredResiduals rankSums }
	byResidual   struct{ rowCounts, squaredResiduals rankSums }
}

func (a *accumulator) addTerms(terms rowTerms) {
	a.addCoveringLevel(terms.coveringLevel)
	a.sums[sumNLL] += terms.nll
	a.sums[sumCRPS] += terms.crps
	a.sums[sumCheckScore] += terms.checkScore
	a.sums[sumIntervalScore] += terms.intervalScore
}

// addCoveringLevel counts a row, given the level of the narrowest central interval that covers it.
func (a *accumulator) addCoveringLevel(level float64) {
	a.sums[sumRows]++
	a.firstCovered[int(math.Ceil(level*(curveLevelCount-1)))]++
	if level <= coverageLevel {
		a.sums[sumCovered]++
	}
}

// addScaled adds the rows of other, each with the given multiplicity.
func (a *accumulator) addScaled(other *accumulator, multiplicity float64) {
	floats.AddScaled(a.sums[:], multiplicity, other.sums[:])
	floats.AddScaled(a.firstCovered[:], multiplicity, other.firstCovered[:])
	floats.AddScaled(a.bySigma.rowCounts[:], multiplicity, other.bySigma.rowCounts[:])
	floats.AddScaled(a.bySigma.variances[:], multiplicity, other.bySigma.variances[:])
	floats.AddScaled(a.bySigma.squaredResiduals[:], multiplicity, other.bySigma.squaredResiduals[:])
	floats.AddScaled(a.byResidual.rowCounts[:], multiplicity, other.byResidual.rowCounts[:])
	floats.AddScaled(a.byResidual.squaredResiduals[:], multiplicity, other.byResidual.squaredResiduals[:])
}

func (a *accumulator) computeScores() (Scores, error) {
	rowCount := a.sums[sumRows]
	curve := a.computeCalibration()
	s := Scores{
		RMSE:                    math.Sqrt(floats.Sum(a.byResidual.squaredResiduals[:]) / rowCount),
		MAE:                     a.sums[sumAbsResidual] / rowCount,
		NLL:                     a.sums[sumNLL] / rowCount,
		CRPS:                    a.sums[sumCRPS] / rowCount,
		CheckScore:              a.sums[sumCheckScore] / rowCount,
		IntervalScore:           a.sums[sumIntervalScore] / rowCount,
		Sharpness:               math.Sqrt(floats.Sum(a.bySigma.variances[:]) / rowCount),
		MeanAbsCalibrationError: floats.Distance(curve.Observed, curve.Expected, 1) / curveLevelCount,
		RMSCalibrationError:     floats.Distance(curve.Observed, curve.Expected, 2) / math.Sqrt(curveLevelCount),
		MiscalibrationArea:      curve.Area(),
		Coverage90:              a.sums[sumCovered] / rowCount,
		ENCE:                    a.computeSigmaBins().ENCE(),
		AUSE:                    a.computeSparsification().AUSE(),
	}
	for _, field := range s.listFields() {
		if !isFinite(*field.value) {
			return Scores{}, errOverflow
		}
	}
	return s, nil
}

// percentileEdges are the values at the percentiles 1, … 99 of a column.
type percentileEdges [percentileCount - 1]float64

// findPercentileEdges sorts values in place.
func findPercentileEdges(values []float64) (edges percentileEdges) {
	slices.Sort(values)
	for i := range edges {
		edges[i] = values[(i+1)*len(values)/percentileCount]
	}
	return edges
}

// findBin returns the rank bin of a value. Rows equal to an edge have a bin of their own, so that only tied rows are
// ever divided between two percentiles.
func (e *percentileEdges) findBin(value float64) int {
	// This binary search has no unpredictable branch, which makes it several times as fast as slices.BinarySearch.
	index := 0
	for length := len(e) + 1; length > 1; length -= length / 2 {
		step := 0
		if e[index+length/2-1] < value {
			step = 1
		}
		index += step * (length / 2)
	}
	if index < len(e) && e[index] == value {
		return 2*index + 1
	}
	return 2 * index
}

// computePercentileMeans divides the ranked rows into equal fractions, and returns the mean of a quantity in each.
// A bin that spans two gives its mean to both, which is the average over every order of its tied rows.
func computePercentileMeans(rowCounts, sums *rankSums) []float64 {
	means := make([]float64, percentileCount)
	totalCount := floats.Sum(rowCounts[:])
	var precedingCount float64
	for bin, count := range rowCounts {
		if count == 0 {
			continue
		}
		start := precedingCount * percentileCount / totalCount
		end := (precedingCount + count) * percentileCount / totalCount
		for i := int(start); float64(i) < end; i++ {
			means[i] += (min(end, float64(i+1)) - max(start, float64(i))) * sums[bin] / count
		}
		precedingCount += count
	}
	return means
}
