package figure

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
)

// inlierPaddingFraction is the padding of an axis that excludes outliers.
const inlierPaddingFraction = 0.05

// SigmaSample is the aleatoric σ that one run predicts on its test set.
type SigmaSample struct {
	Panel  string    // The method.
	Row    string    // The data and the injection.
	SigmaY float64   // The injected noise; 0 is not shown.
	Values []float64 // The predicted σ_al.
	// TrueRMS is the root mean square of the true σ; 0 is not shown.
	TrueRMS float64
	// PaperMean and PaperStd are the paper's result; 0 is not shown.
	PaperMean, PaperStd float64
}

// SigmaSample returns s, so that [SigmaAl] accepts samples as well as runs.
func (s SigmaSample) SigmaSample() SigmaSample { return s }

func (s SigmaSample) hasPaperResult() bool { return s.PaperMean > 0 }
func (s SigmaSample) hasTrueSigma() bool   { return s.TrueRMS > 0 }

func (s SigmaSample) validate() error {
	if len(s.Values) == 0 {
		return errors.New("it has no σ_al values: give at least one")
	}
	if err := checkValues("σ_al", false, s.Values...); err != nil {
		return err
	}
	if i := floats.MinIdx(s.Values); s.Values[i] < 0 {
		return fmt.Errorf("σ_al is %g in row %d: a standard deviation cannot be negative", s.Values[i], i+1)
	}
	return cmp.Or(
		checkOptionalSigma("SigmaY", s.SigmaY),
		checkOptionalSigma("TrueRMS", s.TrueRMS),
		checkOptionalSigma("PaperMean", s.PaperMean),
		checkOptionalSigma("PaperStd", s.PaperStd),
	)
}

func checkOptionalSigma(name string, value float64) error {
	if value >= 0 && value <= maxMagnitude {
		return nil
	}
	return fmt.Errorf("%s is %g: give a positive number, or 0 to omit it", name, value)
}

// SigmaAl draws the paper's Figure 2 for any set of runs: a panel for each method, a row for each data set and
// injection, and a colour for each σ_y.
//
// A run is drawn as the density of its σ_al, scaled to the height of the row, above a bar of mean ± standard
// deviation. By the paper's criterion it is calibrated if that bar crosses the dashed line of its colour. All panels
// have the same x axis, which excludes outliers, and is logarithmic if σ_y spans more than a factor of 30.
func SigmaAl[R interface{ SigmaSample() SigmaSample }](runs ...R) Figure {
	if len(runs) == 0 {
		return newInvalidFigure(newEmptyInputError("run"))
	}
	samples := make([]SigmaSample, len(runs))
	for i, run := range runs {
		s := run.SigmaSample()
		if err := s.validate(); err != nil {
			return newInvalidFigure(wrapItemError("run", strings.TrimSpace(s.Panel+" "+s.Row), i, err))
		}
		samples[i] = s
	}
	return newSigmaFigure(samples)
}

func newSigmaFigure(samples []SigmaSample) Figure {
	const singlePanelWidth, legendHeight = 7, 0.3 // In inches.
	panelTitles := collectDistinct(samples, func(s SigmaSample) string { return s.Panel })
	rowLabels := collectDistinct(samples, func(s SigmaSample) string { return s.Row })
	ridges, x := newRidges(samples)
	panels := newRidgeFigures(ridges, x, panelTitles, rowLabels)
	if len(panels) == 1 {
		panels[0].Width = singlePanelWidth
	}
	f := Grid(2, panels...)
	f.Height += legendHeight
	f.legend = newRidgeLegend(ridges)
	f.headerOffset = panels[0].headerOffset
	subject := "Distributions of the predicted aleatoric σ"
	for _, labels := range [][]string{panelTitles, rowLabels} {
		if text := strings.Join(labels, "; "); text != "" {
			subject += " (" + text + ")"
		}
	}
	f.Alt = formatAltText(subject, f.legend)
	return f
}

// newRidges returns the ridge of each sample, sorted by σ_y, and their common axis.
func newRidges(samples []SigmaSample) ([]ridge, axis) {
	levels := collectDistinct(samples, func(s SigmaSample) float64 { return s.SigmaY })
	slices.Sort(levels)
	subsamples := make([]sortedSample, len(samples))
	for i, s := range samples {
		subsamples[i] = newSortedSample(s.Values)
	}
	x := fitSigmaAxis(samples, subsamples, levels)
	ridges := make([]ridge, len(samples))
	for i, s := range samples {
		ridges[i] = newRidge(s, subsamples[i], x, selectColor(slices.Index(levels, s.SigmaY), len(levels)))
	}
	slices.SortStableFunc(ridges, func(a, b ridge) int { return cmp.Compare(a.SigmaY, b.SigmaY) })
	return ridges, x
}

// fitSigmaAxis returns an axis that spans the inliers of each subsample and the reference values of each sample.
// levels are the distinct σ_y, in increasing order.
func fitSigmaAxis(samples []SigmaSample, subsamples []sortedSample, levels []float64) axis {
	const (
		tailFraction   = 0.003 // Of the inliers, excluded at each end.
		maxLinearRatio = 30    // Of the largest σ_y to the smallest.
		snapFraction   = 0.15  // A linear axis starts at 0 if its min is below this fraction of its max.
	)
	x := newAxis("Predicted aleatoric uncertainty, σ_al", false)
	for i, s := range samples {
		inlierCount, _ := slices.BinarySearch(subsamples[i], subsamples[i].outlierThreshold())
		inliers := subsamples[i][:inlierCount]
		x.include(inliers.quantile(tailFraction), inliers.quantile(1-tailFraction))
		for _, v := range []float64{s.SigmaY, s.TrueRMS, s.PaperMean - s.PaperStd, s.PaperMean + s.PaperStd} {
			if v > 0 {
				x.include(v)
			}
		}
	}
	x.isLog = x.min > 0 && levels[0] > 0 && levels[len(levels)-1] > maxLinearRatio*levels[0]
	x.pad(inlierPaddingFraction)
	if !x.isLog && x.min < snapFraction*x.max {
		x.min = 0
	}
	return x
}
