package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// sigmaBinCount is the number of bins of [ErrorBySigma].
const sigmaBinCount = 10

// Calibration is the fraction of rows Observed inside central intervals, against the fraction Expected there.
type Calibration struct {
	Expected, Observed []float64
}

// CalibrationCurve returns the coverage of central Gaussian intervals at 100 evenly spaced levels from 0 to 1.
// A curve below the diagonal is overconfident.
func CalibrationCurve(y, mean, sigma []float64) (Calibration, error) {
	pit, err := PIT(y, mean, sigma)
	if err != nil {
		return Calibration{}, err
	}
	return CalibrationCurveOf(pit)
}

// CalibrationCurveOf is [CalibrationCurve] for any predictive distribution, given its PIT values.
func CalibrationCurveOf(pit []float64) (Calibration, error) {
	if err := CheckPIT(pit); err != nil {
		return Calibration{}, err
	}
	var a accumulator
	for _, probability := range pit {
		a.addCoveringLevel(math.Abs(2*probability - 1))
	}
	return a.computeCalibration(), nil
}

func (a *accumulator) computeCalibration() Calibration {
	observed := floats.CumSum(make([]float64, curveLevelCount), a.firstCovered[:])
	for i := range observed {
		observed[i] /= a.sums[sumRows]
	}
	return Calibration{Expected: floats.Span(make([]float64, curveLevelCount), 0, 1), Observed: observed}
}

// Area returns the absolute area between the curve and the diagonal.
func (c Calibration) Area() float64 {
	var area float64
	for i := 1; i < len(c.Expected); i++ {
		left, right := c.Observed[i-1]-c.Expected[i-1], c.Observed[i]-c.Expected[i]
		height := math.Abs(left+right) / 2
		if left*right < 0 { // The curve crosses the diagonal, which makes two triangles.
			height = (left*left + right*right) / (2 * math.Abs(left-right))
		}
		area += height * (c.Expected[i] - c.Expected[i-1])
	}
	return area
}

// SigmaBins compares the root mean square of the predicted σ with that of the residuals, in bins of ascending σ.
type SigmaBins struct {
	RMSSigma, RMSE []float64
}

// ErrorBySigma sorts the rows by σ into ten bins of equal size. Rows of equal σ that span several bins are divided
// evenly, so the result does not depend on row order.
func ErrorBySigma(y, mean, sigma []float64) (SigmaBins, error) {
	return computeCurve(y, mean, sigma, (*accumulator).computeSigmaBins)
}

func (a *accumulator) computeSigmaBins() SigmaBins {
	computeRMS := func(squares *rankSums) (rms []float64) {
		for bin := range slices.Chunk(computePercentileMeans(&a.bySigma.rowCounts, squares), percentileCount/sigmaBinCount) {
			rms = append(rms, math.Sqrt(floats.Sum(bin)/float64(len(bin))))
		}
		return rms
	}
	return SigmaBins{RMSSigma: computeRMS(&a.bySigma.variances), RMSE: computeRMS(&a.bySigma.squaredResiduals)}
}

// ENCE returns the mean over the bins of |RMSE − RMSSigma| / RMSSigma.
func (b SigmaBins) ENCE() float64 {
	var sum float64
	for i, sigma := range b.RMSSigma {
		sum += math.Abs(b.RMSE[i]-sigma) / sigma
	}
	return sum / float64(len(b.RMSSigma))
}

// SparsificationCurves hold the RMSE of the rows that remain once a fraction of them is Removed: those of largest σ
// for BySigma, and of largest residual for Oracle.
type SparsificationCurves struct {
	Removed, BySigma, Oracle []float64
}

// Sparsification returns the curves at the fractions 0, 0.01, … 0.99. Rows of equal σ are removed evenly, so the
// result does not depend on row order.
func Sparsification(y, mean, sigma []float64) (SparsificationCurves, error) {
	return computeCurve(y, mean, sigma, (*accumulator).computeSparsification)
}

func (a *accumulator) computeSparsification() SparsificationCurves {
	computeRemainingRMSE := func(rowCounts, squaredResiduals *rankSums) []float64 {
		rmse := floats.CumSum(make([]float64, percentileCount), computePercentileMeans(rowCounts, squaredResiduals))
		for i := range rmse {
			rmse[i] = math.Sqrt(rmse[i] / float64(i+1))
		}
		slices.Reverse(rmse)
		return rmse
	}
	return SparsificationCurves{
		Removed: floats.Span(make([]float64, percentileCount), 0, 1-1.0/percentileCount),
		BySigma: computeRemainingRMSE(&a.bySigma.rowCounts, &a.bySigma.squaredResiduals),
		Oracle:  computeRemainingRMSE(&a.byResidual.rowCounts, &a.byResidual.squaredResiduals),
	}
}

// AUSE returns the mean difference between the curves, divided by the RMSE of all rows.
// It is 0 when σ ranks the residuals perfectly.
func (c SparsificationCurves) AUSE() float64 {
	if len(c.Oracle) == 0 || c.Oracle[0] == 0 {
		return 0
	}
	return floats.Distance(c.BySigma, c.Oracle, 1) / float64(len(c.Oracle)) / c.Oracle[0]
}

func computeCurve[C any](y, mean, sigma []float64, compute func(*accumulator) C) (curve C, err error) {
	e, err := Evaluate(y, mean, sigma, nil)
	if err != nil {
		return curve, err
	}
	total := e.accumulateAll()
	if _, err := total.computeScores(); err != nil { // It detects an overflow.
		return curve, err
	}
	return compute(total), nil
}
