package widgets

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/study"
)

// EvidentialExplorer shows the effect of λ, ν, α and β on the evidential loss and the predictive density. If run is not
// nil, the sliders start at the λ that it was trained with and at its median ν, α and β, and its residuals are plotted.
func EvidentialExplorer(run *study.Run) { failOnError(openEvidentialExplorer(run)) }

func isEvidential(run *study.Run) bool {
	parameters := run.Members[0].Parameters
	return parameters["nu"] != nil && parameters["alpha"] != nil && parameters["beta"] != nil
}

func openEvidentialExplorer(run *study.Run) error {
	initial, initialLambda := method.NIG{Nu: 1, Alpha: 2, Beta: 1}, 0.01
	var histograms []figure.Series
	if run != nil {
		if err := checkRuns(run); err != nil {
			return err
		}
		if !isEvidential(run) {
			return fmt.Errorf("run %v predicts no ν, α and β: use a run of method.Evidential, or BetaExplorer", run.Cell)
		}
		parameters := run.Members[0].Parameters
		initial = method.NIG{
			Nu:    computeMedian(parameters["nu"]),
			Alpha: computeMedian(parameters["alpha"]),
			Beta:  computeMedian(parameters["beta"]),
		}
		if m, ok := run.Cell.Method.(method.Evidential); ok {
			initialLambda = m.EffectiveLambda(run.Model.Plan.Parametrisation())
		}
		if initialLambda == method.NoPenalty {
			initialLambda = 0
		}
		label := fmt.Sprintf("Errors of %v", run.Cell)
		histograms = append(histograms, figure.Bins(label, computeResiduals(run)).In(figure.Sky))
	}
	const (
		pointCount    = 201
		plottedWidths = 6
		// In float32, α can equal 1, which no raw output gives.
		minAlphaExcess = 1e-3
	)
	residuals := floats.Span(make([]float64, pointCount), -plottedWidths*initial.Width(), plottedWidths*initial.Width())
	_, err := interact(
		func(lambda, nu, alpha, beta float64) (figure.Figure, error) {
			return plotEvidentialLoss(lambda, method.NIG{Nu: nu, Alpha: alpha, Beta: beta}, residuals, histograms)
		},
		newSliderIncluding("λ", initialLambda, 0, 0.001, 0.003, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 1),
		newOffsetLogSlider("ν", 0, initial.Nu),
		newOffsetLogSlider("α", 1, max(initial.Alpha-1, minAlphaExcess)),
		newOffsetLogSlider("β", 0, initial.Beta))
	return err
}

func computeMedian(values []float64) float64 {
	return stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

// newOffsetLogSlider returns a slider from offset + excess/100 to offset + 100·excess that starts at offset + excess.
func newOffsetLogSlider(label string, offset, excess float64) Control {
	const stepsPerDecade, decades, digits = 6, 2, 3
	var values []float64
	for step := -decades * stepsPerDecade; step <= decades*stepsPerDecade; step++ {
		values = append(values, offset+roundToDigits(excess*math.Pow(10, float64(step)/stepsPerDecade), digits))
	}
	return SelectionSlider(label, values...).StartAt(values[len(values)/2])
}

// computeEvidentialLoss returns the loss of a prediction with γ = 0 for each label.
func computeEvidentialLoss(lambda float64, nig method.NIG, labels []float64) ([]float64, error) {
	repeatRaw := func(positive float64) []float64 { return repeatValue(method.Raw(positive), len(labels)) }
	loss, _, err := evaluateLoss(method.Evidential{Lambda: cmp.Or(lambda, method.NoPenalty)}, labels,
		repeatValue(0, len(labels)), repeatRaw(nig.Nu), repeatRaw(nig.Alpha-1), repeatRaw(nig.Beta))
	return loss, err
}

// plotEvidentialLoss plots the loss and the density at residuals. The Student-t is blue in both panels.
func plotEvidentialLoss(
	lambda float64, nig method.NIG, residuals []float64, histograms []figure.Series,
) (figure.Figure, error) {
	loss, err := computeEvidentialLoss(lambda, nig, residuals)
	if err != nil {
		return figure.Figure{}, err
	}
	from, to := residuals[0], residuals[len(residuals)-1]
	student := nig.Predictive()
	nll := figure.Curve("Student-t NLL", from, to, func(y float64) float64 { return -student.LogProb(y) })
	penalized := figure.Series{
		Label: fmt.Sprintf("With the penalty, λ = %v", lambda), X: residuals, Y: loss,
		Style: figure.Dashed, Color: figure.Orange,
	}
	gaussian := figure.Curve("Gaussian, σ = w", from, to, distuv.Normal{Sigma: nig.Width()}.Prob).In(figure.Grey)
	gaussian.Style = figure.Dashed
	densities := append(slices.Clone(histograms), gaussian,
		figure.Curve("Student-t", from, to, student.Prob).In(figure.Blue))

	const xLabel = "Error y − γ"
	title := fmt.Sprintf("The paper's σ_al is w = %.3g. Amini's σ_al = %.3g and σ_ep = %.3g",
		nig.Width(), math.Sqrt(nig.AminiAleatoricVariance()), math.Sqrt(nig.AminiEpistemicVariance()))
	return figure.Grid(2,
		figure.Lines(figure.Axes{X: xLabel, Y: "Loss"}, nll.In(figure.Blue), penalized),
		figure.Lines(figure.Axes{X: xLabel, Y: "Predictive density", XMin: from, XMax: to}, densities...),
	).Sized(9.3, 3.4).Titled(title), nil
}
