package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/deepuq/deepuq/uqlib/score"
)

// Diagnostics draws a grid of the six checks of the Gaussian predictions mean ± sigma that need only the observed y.
func Diagnostics(y, mean, sigma []float64) Figure {
	const heightInches = 6.4
	if err := score.Check(y, mean, sigma); err != nil {
		return newInvalidFigure(err)
	}
	return Grid(3,
		Calibration(y, mean, sigma), PITHistogram(y, mean, sigma), StandardizedErrors(y, mean, sigma),
		OrderedIntervals(y, mean, sigma), SigmaVsError(y, mean, sigma), Sparsification(y, mean, sigma),
	).Sized(notebookWidthInches, heightInches)
}

// newDiagonal returns the dashed line y = x on [low, high].
func newDiagonal(label string, low, high float64) Series {
	return Series{Label: label, X: []float64{low, high}, Y: []float64{low, high}, Style: Dashed, Color: Black}
}

// StandardizedErrors draws the histogram of (y − mean)/sigma, with the standard Gaussian density that it should follow.
func StandardizedErrors(y, mean, sigma []float64) Figure {
	z, err := score.Standardize(y, mean, sigma)
	if err != nil {
		return newInvalidFigure(err)
	}
	density := func(z float64) float64 { return math.Exp(-z*z/2) / math.Sqrt(2*math.Pi) }
	gaussian := Curve("standard Gaussian", -4, 4, density).In(Black)
	gaussian.Style = Dashed
	return Lines(Axes{Title: "Standardised errors", X: "(y − mean) / σ", Y: "Density"}, Bins("observed", z), gaussian)
}

// OrderedIntervals draws the residuals y − mean with their 90% Gaussian intervals, sorted by sigma.
// Of more than 200 rows it draws 200, at evenly spaced ranks.
func OrderedIntervals(y, mean, sigma []float64) Figure {
	const level, maxDrawnCount = 0.9, 200
	coverage, err := score.Coverage(y, mean, sigma, level)
	if err != nil {
		return newInvalidFigure(err)
	}
	rowsBySigma := make([]int, len(y))
	for i := range rowsBySigma {
		rowsBySigma[i] = i
	}
	slices.SortFunc(rowsBySigma, func(a, b int) int { return cmp.Or(cmp.Compare(sigma[a], sigma[b]), a-b) })
	band := Series{Label: "90% interval", Color: Sky}
	inside := Series{Label: "inside", Style: Points, Color: Blue}
	outside := Series{Label: "outside", Style: Points, Color: Red}
	drawnCount := min(len(y), maxDrawnCount)
	for k := range drawnCount {
		rank := (2*k + 1) * len(y) / (2 * drawnCount)
		row := rowsBySigma[rank]
		x := float64(rank + 1)
		residual := y[row] - mean[row]
		halfWidth := score.HalfWidth(level) * sigma[row]
		band.X = append(band.X, x)
		band.Lower, band.Upper = append(band.Lower, -halfWidth), append(band.Upper, halfWidth)
		points := &inside
		if math.Abs(residual) > halfWidth {
			points = &outside
		}
		points.X, points.Y = append(points.X, x), append(points.Y, residual)
	}
	axes := Axes{Title: fmt.Sprintf("Ordered intervals (%.1f%% covered)", 100*coverage), X: "Rank of σ", Y: "y − mean"}
	if drawnCount < len(y) {
		axes.X += fmt.Sprintf(" (%d of %d rows)", drawnCount, len(y))
	}
	return Lines(axes, band, inside, outside)
}

// SigmaVsError draws each row's |y − mean| against its sigma, and the RMSE in ten bins of sigma, which lies on the
// diagonal for a calibrated model.
func SigmaVsError(y, mean, sigma []float64) Figure {
	bins, err := score.ErrorBySigma(y, mean, sigma)
	if err != nil {
		return newInvalidFigure(err)
	}
	absoluteErrors := make([]float64, len(y))
	for i := range y {
		absoluteErrors[i] = math.Abs(y[i] - mean[i])
	}
	sigmaAxis, errorAxis := fitInlierAxis(sigma), fitInlierAxis(absoluteErrors)
	errorAxis.include(sigmaAxis.max)
	axes := Axes{
		Title: fmt.Sprintf("σ against the errors (ENCE %.3f)", bins.ENCE()), X: "Predicted σ", Y: "|y − mean|",
		XMin: sigmaAxis.min, XMax: sigmaAxis.max, YMax: errorAxis.max,
	}
	return Lines(axes,
		newScatterSeries(axes, sigma, absoluteErrors).In(Sky),
		Series{Label: "RMSE by bin", X: bins.RMSSigma, Y: bins.RMSE, Style: LinePoints, Color: Red},
		newDiagonal("calibrated", sigmaAxis.min, sigmaAxis.max))
}

// SigmaVsTrue draws each row's predicted sigma against its trueSigma.
func SigmaVsTrue(trueSigma, sigma []float64) Figure {
	comparison, err := score.AgainstTrueSigma(trueSigma, sigma)
	if err != nil {
		return newInvalidFigure(err)
	}
	extent := fitInlierAxis(trueSigma, sigma)
	axes := Axes{
		Title: fmt.Sprintf("σ against the true σ (RMS ratio %.2f)", comparison.Ratio), X: "True σ", Y: "Predicted σ",
		XMin: extent.min, XMax: extent.max, YMin: extent.min, YMax: extent.max,
	}
	return Lines(axes, newScatterSeries(axes, trueSigma, sigma), newDiagonal("equal", extent.min, extent.max)).
		Sized(squarePanelWidth, squarePanelHeight)
}

// Sparsification draws the RMSE that remains as the rows of largest sigma are removed, and the oracle curve, for
// which the rows of largest error are removed.
func Sparsification(y, mean, sigma []float64) Figure {
	curves, err := score.Sparsification(y, mean, sigma)
	if err != nil {
		return newInvalidFigure(err)
	}
	title := fmt.Sprintf("Sparsification (AUSE %.3f)", curves.AUSE())
	return Lines(Axes{Title: title, X: "Share of rows removed", Y: "RMSE of the rest", XMax: 1},
		Series{Label: "largest σ first", X: curves.Removed, Y: curves.BySigma, Lower: curves.Oracle, Upper: curves.BySigma},
		Series{Label: "largest error first", X: curves.Removed, Y: curves.Oracle, Style: Dashed, Color: Black})
}

// fitInlierAxis returns an axis that spans non-negative columns, excluding their outliers.
func fitInlierAxis(columns ...[]float64) axis {
	a := newAxis("", false)
	for _, values := range columns {
		threshold := newSortedSample(values).outlierThreshold()
		for _, v := range values {
			if v < threshold {
				a.include(v)
			}
		}
	}
	a.pad(inlierPaddingFraction)
	a.min = max(a.min, 0)
	return a
}

// newScatterSeries returns the points (x[i], y[i]), with a count of those outside the limits of axes.
func newScatterSeries(axes Axes, x, y []float64) Series {
	s := Series{Label: "rows", X: x, Y: y, Style: Points}
	for i := range x {
		if x[i] < axes.XMin || x[i] > axes.XMax || y[i] < axes.YMin || y[i] > axes.YMax {
			s.outlierCount++
		}
	}
	return s
}
