package sweep

import (
	"math"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/internal/group"
	"github.com/deepuq/deepuq/uqlib/study"
)

// Measure is a metric whose distribution over seeds can be drawn.
type Measure struct {
	// Label names the axis.
	Label string
	// Of returns a run's value. One that is not finite is not drawn.
	Of func(study.Result) float64
	// Ideal is marked by a line.
	Ideal float64
}

// The measures that a sweep's report draws.
var (
	// SigmaRatio is the paper's comparison.
	SigmaRatio = Measure{"Mean σ_al / injected σ_y", func(r study.Result) float64 { return r.SigmaMean / r.SigmaY }, 1}
	// TruthRatio compares the root mean squares of the predicted and the true σ.
	TruthRatio = Measure{"σ_al / true σ", func(r study.Result) float64 { return r.SigmaRMS / r.SigmaTrueRMS }, 1}
	// Coverage is the fraction of test labels inside their 90% intervals.
	Coverage = Measure{"Coverage of the 90% intervals", func(r study.Result) float64 { return r.Coverage90 }, 0.9}
)

const (
	maxLinearAxisRatio = 10
	maxPanelColumns    = 2
	fractionAxisMargin = 0.04
)

// Spread draws a dot for each seed, under their mean ± standard deviation. It has a panel for each method, a row for
// each design and setting, and a colour for each σ_y. Values that span over a factor of 10 get a logarithmic axis.
func Spread(results []study.Result, m Measure) figure.Figure {
	type methodGroup struct {
		method string
		figure.Group
	}
	var groups []methodGroup
	minValue, maxValue := m.Ideal, m.Ideal
	for _, e := range study.GroupByExperiment(study.SummariesOf(results)) {
		dots := figure.Group{Category: study.JoinLabels(e.Design(), e.Setting), Label: labelNoiseLevel(e.Name)}
		for _, i := range e.Indices {
			if value := m.Of(results[i]); !math.IsNaN(value) && !math.IsInf(value, 0) {
				dots.Values = append(dots.Values, value)
				minValue, maxValue = min(minValue, value), max(maxValue, value)
			}
		}
		if len(dots.Values) > 0 {
			groups = append(groups, methodGroup{e.LabelMethod(""), dots})
		}
	}
	var panels []figure.Figure
	for _, ofMethod := range group.By(groups, func(g methodGroup) string { return g.method }) {
		var dots []figure.Group
		for _, g := range ofMethod {
			dots = append(dots, g.Group)
		}
		axes := figure.Axes{Title: ofMethod[0].method, X: m.Label}
		axes.LogX = minValue > 0 && maxValue > maxLinearAxisRatio*minValue
		panels = append(panels, figure.Strips(axes, dots, figure.VLine("Ideal", m.Ideal).In(figure.Grey)))
	}
	return arrangePanels(panels).Titled("One dot for each seed")
}

// VerdictFigure draws the fraction of seeds for which each claim holds, with its 95% interval, coloured by the
// paper's verdict.
func VerdictFigure(frequencies []Frequency) figure.Figure {
	labels := map[string]string{"yes": "Holds in the paper", "no": "Fails in the paper", "": "Not in the paper"}
	var panels []figure.Figure
	identifySetting := func(f Frequency) [2]string { return [2]string{f.Method, f.Setting} }
	for _, ofSetting := range group.By(frequencies, identifySetting) {
		var estimates []figure.Estimate
		for _, f := range ofSetting {
			if f.Seeds > 0 {
				lower, upper := f.Interval()
				estimates = append(estimates, figure.Estimate{
					Category: string(f.Claim) + ": " + f.labelScope(), Label: labels[f.formatPaperVerdict()],
					Value: float64(f.Held) / float64(f.Seeds), Lower: lower, Upper: upper,
				})
			}
		}
		axes := figure.Axes{
			Title: ofSetting[0].LabelMethod(ofSetting[0].Setting),
			X:     "Fraction of seeds", XMin: -fractionAxisMargin, XMax: 1 + fractionAxisMargin,
		}
		panels = append(panels, figure.ErrorBars(axes, estimates))
	}
	return arrangePanels(panels).Titled("How often each verdict holds, with 95% intervals")
}

func arrangePanels(panels []figure.Figure) figure.Figure {
	return figure.Grid(min(max(len(panels), 1), maxPanelColumns), panels...)
}
