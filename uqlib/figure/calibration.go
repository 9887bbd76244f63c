package figure

import (
	"cmp"
	"fmt"
	"math"

	"github.com/deepuq/deepuq/uqlib/score"
)

// The size of a panel with equal axes, in inches.
const squarePanelWidth, squarePanelHeight = 4.6, 4.2

// Predictions is one curve of [CalibrationCurves].
type Predictions struct {
	Label string
	// Mean and Sigma are Gaussian predictions of Y.
	Y, Mean, Sigma []float64
	// PIT, if set, replaces those three, for any distribution: it is each row's predictive CDF at its observed value.
	PIT []float64
}

func (p Predictions) computeCurve() (score.Calibration, error) {
	if p.PIT != nil {
		return score.CalibrationCurveOf(p.PIT)
	}
	return score.CalibrationCurve(p.Y, p.Mean, p.Sigma)
}

// Calibration draws the calibration curve of the Gaussian predictions mean ± sigma of y.
func Calibration(y, mean, sigma []float64) Figure {
	return CalibrationCurves(Predictions{Y: y, Mean: mean, Sigma: sigma})
}

// CalibrationOf draws the calibration curve of any predictive distribution, given its PIT values in [0, 1].
func CalibrationOf(pit []float64) Figure { return CalibrationCurves(Predictions{PIT: pit}) }

// CalibrationCurves draws the observed against the expected coverage of each model's central intervals, with the
// miscalibration area in the legend. Below the diagonal, the intervals are too narrow.
func CalibrationCurves(models ...Predictions) Figure {
	if len(models) == 0 {
		return newInvalidFigure(newEmptyInputError("model"))
	}
	var series []Series
	for i, model := range models {
		curve, err := model.computeCurve()
		if err != nil {
			return newInvalidFigure(wrapItemError("model", model.Label, i, err))
		}
		label := fmt.Sprintf("%s (area %.3f)", cmp.Or(model.Label, "observed"), curve.Area())
		s := Series{Label: label, X: curve.Expected, Y: curve.Observed}
		if len(models) == 1 {
			s.Lower, s.Upper = curve.Expected, curve.Observed
		}
		series = append(series, s)
	}
	axes := Axes{Title: "Calibration", X: "Expected coverage", Y: "Observed coverage", XMax: 1, YMax: 1}
	return Lines(axes, append(series, newDiagonal("calibrated", 0, 1))...).Sized(squarePanelWidth, squarePanelHeight)
}

// PITHistogram draws [PITHistogramOf] for the Gaussian predictions mean ± sigma of y.
func PITHistogram(y, mean, sigma []float64) Figure {
	pit, err := score.PIT(y, mean, sigma)
	if err != nil {
		return newInvalidFigure(err)
	}
	return PITHistogramOf(pit)
}

// PITHistogramOf draws the histogram of PIT values in [0, 1]. It is flat for a calibrated model, U-shaped if the
// predictive distributions are too narrow, peaked in the middle if they are too wide, and sloped if they are biased.
func PITHistogramOf(pit []float64) Figure {
	const rowsPerBin, minBinCount, maxBinCount = 25, 5, 20
	if err := score.CheckPIT(pit); err != nil {
		return newInvalidFigure(err)
	}
	binCount := min(max(len(pit)/rowsPerBin, minBinCount), maxBinCount)
	// The count in each bin of a calibrated model is binomial.
	halfWidth := score.HalfWidth(0.95) * math.Sqrt(float64(binCount-1)/float64(len(pit)))
	low, high := max(0, 1-halfWidth), 1+halfWidth
	uniform := Series{
		Label: "calibrated, 95% range",
		X:     []float64{0, 1},
		Y:     []float64{1, 1},
		Lower: []float64{low, low},
		Upper: []float64{high, high},
		Style: Dashed,
		Color: Grey,
	}
	axes := Axes{Title: "Probability integral transform", X: "Predicted probability below y", Y: "Density", XMax: 1}
	return Lines(axes, newHistogramSeries("observed", pit, 0, 1, binCount), uniform)
}
