package widgets

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/study"
)

// BetaExplorer shows the effect of β on β-NLL and its gradients, as the predicted σ varies around a fixed error.
// That error is 1 or, if run is not nil, the run's RMSE, and the run's mean σ_al is marked.
//
// All of its figures are stored in the notebook, so the slider works without a kernel.
func BetaExplorer(run *study.Run) { failOnError(showBetaExplorer(run)) }

// betaCurveNames labels the elements of betaCurves.
var betaCurveNames = [...]string{"Loss", "Gradient by μ", "Gradient by ln σ"}

type betaCurves [len(betaCurveNames)][]float64

// computeBetaCurves evaluates β-NLL and its gradients at each of sigmas, where μ exceeds the label by residual.
// All are divided by the weight at σ = residual, so that every β has the same scale.
func computeBetaCurves(beta, residual float64, sigmas []float64) (betaCurves, error) {
	count := len(sigmas)
	rawVariances := make([]float64, count)
	for i, sigma := range sigmas {
		rawVariances[i] = method.Raw(sigma * sigma)
	}
	ensemble := method.DeepEnsemble{Beta: method.ConstantBeta(beta)}
	loss, gradient, err := evaluateLoss(ensemble, repeatValue(0, count), repeatValue(residual, count), rawVariances)
	if err != nil {
		return betaCurves{}, err
	}
	for i, sigma := range sigmas {
		gradient[1][i] *= 2 * sigma * sigma / -math.Expm1(-sigma*sigma) // d raw / d ln σ
	}
	curves := betaCurves{loss, gradient[0], gradient[1]}
	for _, curve := range curves {
		floats.Scale(math.Pow(residual, -2*beta), curve)
	}
	return curves, nil
}

func showBetaExplorer(run *study.Run) error {
	residual, title := 1.0, "β-NLL for an error of 1"
	var markers []figure.Series
	if run != nil {
		if err := checkRuns(run); err != nil {
			return err
		}
		residual = floats.Norm(computeResiduals(run), 2) / math.Sqrt(float64(len(run.Y)))
		title = fmt.Sprintf("β-NLL for the RMSE of %v, %.3g, relative to its weight there", run.Cell, residual)
		markers = append(markers, figure.VLine("Mean σ_al", stat.Mean(run.SigmaAleatoric, nil)).In(figure.Orange))
	}
	slider, err := Slider("β", 0, 1).Step(0.1).bind(reflect.TypeFor[float64]())
	if err != nil {
		return err
	}
	const pointCount, sigmaRatio = 61, 3
	sigmas := floats.LogSpan(make([]float64, pointCount), residual/sigmaRatio, residual*sigmaRatio)
	curves := make([]betaCurves, len(slider.values))
	for i, beta := range slider.values {
		if curves[i], err = computeBetaCurves(beta.Float(), residual, sigmas); err != nil {
			return err
		}
	}
	nll, maxBeta := curves[0], curves[len(curves)-1]
	figures := make([]precomputedFigure, len(curves))
	for i := range curves {
		var panels []figure.Figure
		for panel, name := range betaCurveNames {
			const margin = 1.05
			extremes := slices.Concat(nll[panel], maxBeta[panel], []float64{0})
			axes := figure.Axes{
				X: "Predicted σ", Y: name, LogX: true, YMin: margin * slices.Min(extremes), YMax: margin * slices.Max(extremes),
			}
			panels = append(panels, figure.Lines(axes, append([]figure.Series{
				{Label: "NLL", X: sigmas, Y: nll[panel], Style: figure.Dashed, Color: figure.Grey},
				{Label: "β = " + slider.Options[i], X: sigmas, Y: curves[i][panel], Color: figure.Blue},
			}, markers...)...))
		}
		grid := figure.Grid(len(panels), panels...).Titled(title).Sized(9.3, 3.2)
		figures[i] = precomputedFigure{indices: []int{i}, figure: grid}
	}
	return showPrecomputed([]boundControl{slider}, figures)
}
