package widgets

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/predict"
)

const (
	// maxInputControls limits the inputs of a [ModelExplorer] that have a control.
	maxInputControls = 12
	// profilePointCount is the number of values of a numeric input at which the model is evaluated.
	profilePointCount = 64
	// maxProfileLevels limits the levels of a categorical input that are plotted or offered.
	maxProfileLevels = 20
	// extrapolationFraction extends the plot on each side, as a fraction of the input's training range.
	extrapolationFraction = 0.25
	// inputSliderSteps is the number of steps of a numeric input's slider.
	inputSliderSteps = 50
	// outerIntervalLevel and innerIntervalLevel are the probabilities of the plotted prediction intervals.
	outerIntervalLevel = 0.9
	innerIntervalLevel = 0.5
)

// Model is what [ModelExplorer] needs of a *model.Model, whose methods are documented in that package.
type Model interface {
	Inputs() []string
	Targets() []string
	InputRange(name string) (minimum, median, maximum float64, levels []string, err error)
	PredictProfile(ctx context.Context, name string, values []any, fixed map[string]any) ([]predict.Predictions, error)
}

// ModelExplorer plots a fitted model's prediction, its intervals, σ_al and σ_ep against one input, which a menu
// selects. The other inputs start at their median or most frequent level. The given inputs, by default the first 12,
// have controls that change those values.
func ModelExplorer(m Model, inputs ...string) { failOnError(openModelExplorer(m, inputs)) }

// modelInput is the training range of a numeric input, or the levels of a categorical one.
type modelInput struct {
	name                     string
	minimum, median, maximum float64
	levels                   []string
}

func describeModelInput(m Model, name string) (input modelInput, err error) {
	input.name = name
	input.minimum, input.median, input.maximum, input.levels, err = m.InputRange(name)
	input.levels = input.levels[:min(len(input.levels), maxProfileLevels)]
	return input, err
}

func openModelExplorer(m Model, names []string) error {
	if m == nil || isNilPointer(m) {
		return errors.New("the model is nil: check the error that came with it")
	}
	if len(names) == 0 {
		names = m.Inputs()[:min(len(m.Inputs()), maxInputControls)]
	}
	inputs := map[string]modelInput{}
	for _, name := range slices.Concat(names, m.Inputs()) {
		input, err := describeModelInput(m, name)
		if err != nil {
			return err
		}
		inputs[name] = input
	}
	controls := []Control{Menu("Vary", m.Inputs()...).StartAt(names[0]), Menu("Target", m.Targets()...)}
	for _, name := range names {
		controls = append(controls, inputs[name].newControl())
	}
	plot := func(arguments []reflect.Value) []reflect.Value {
		varied, target := arguments[0].Interface().(string), arguments[1].Interface().(string)
		fixed := map[string]any{}
		for i, name := range names {
			fixed[name] = arguments[len(arguments)-len(names)+i].Interface()
		}
		Show(plotProfile(m, inputs[varied], target, fixed))
		return nil
	}
	// The number of controls depends on the model, so the function is built at run time.
	parameterTypes := slices.Repeat([]reflect.Type{reflect.TypeFor[any]()}, len(controls))
	_, err := interact(reflect.MakeFunc(reflect.FuncOf(parameterTypes, nil, false), plot).Interface(), controls...)
	return err
}

// newControl returns a menu of the input's levels, or a slider over its training range that starts at its median.
func (input modelInput) newControl() Control {
	if len(input.levels) > 0 {
		return Menu(input.name, input.levels...)
	}
	if input.minimum == input.maximum {
		return SelectionSlider(input.name, input.median)
	}
	// These digits resolve a thousandth of the range.
	magnitude := max(math.Abs(input.minimum), math.Abs(input.maximum))
	digits := 3 + max(int(math.Ceil(math.Log10(magnitude/(input.maximum-input.minimum)))), 0)
	values := floats.Span(make([]float64, inputSliderSteps+1), input.minimum, input.maximum)
	for i, value := range values {
		values[i] = roundToDigits(value, digits)
	}
	return newSliderIncluding(input.name, roundToDigits(input.median, digits), values...)
}

// profile is a model's prediction for one target along one input.
type profile struct {
	predict.Predictions
	target                 string
	outerLower, outerUpper []float64
	innerLower, innerUpper []float64
}

// plotProfile plots the prediction for target against varied, with the other inputs as in fixed.
func plotProfile(m Model, varied modelInput, target string, fixed map[string]any) (figure.Figure, error) {
	margin := extrapolationFraction * (varied.maximum - varied.minimum)
	lowerBound := varied.minimum - margin
	if varied.minimum >= 0 {
		lowerBound = max(lowerBound, 0) // A negative error bar, for example, is invalid.
	}
	x := floats.Span(make([]float64, profilePointCount), lowerBound, varied.maximum+margin)
	values := convertToAny(x)
	if len(varied.levels) > 0 {
		values = convertToAny(varied.levels)
	}
	predictions, err := m.PredictProfile(context.Background(), varied.name, values, fixed)
	if err != nil {
		return figure.Figure{}, err
	}
	p := profile{Predictions: predictions[slices.Index(m.Targets(), target)], target: target}
	if p.outerLower, p.outerUpper, err = p.Interval(outerIntervalLevel); err != nil {
		return figure.Figure{}, err
	}
	if p.innerLower, p.innerUpper, err = p.Interval(innerIntervalLevel); err != nil {
		return figure.Figure{}, err
	}
	if len(varied.levels) > 0 {
		return p.plotLevels(varied), nil
	}
	return p.plotCurves(varied, x, fixed[varied.name]), nil
}

func formatIntervalLabel(level float64) string { return fmt.Sprintf("%.0f%% interval", 100*level) }

// plotCurves plots the profile of a numeric input at x. selected is the value of the input's slider, or nil.
func (p profile) plotCurves(input modelInput, x []float64, selected any) figure.Figure {
	markers := []figure.Series{
		figure.VLine("Training range", input.minimum).In(figure.Grey),
		figure.VLine("Training range", input.maximum).In(figure.Grey),
	}
	if value, hasSlider := selected.(float64); hasSlider {
		markers = append(markers, figure.VLine(input.name+" = "+formatOption(value), value).In(figure.Black))
	}
	prediction := append([]figure.Series{
		{Label: formatIntervalLabel(outerIntervalLevel), X: x, Lower: p.outerLower, Upper: p.outerUpper, Color: figure.Sky},
		{Label: formatIntervalLabel(innerIntervalLevel), X: x, Lower: p.innerLower, Upper: p.innerUpper, Color: figure.Blue},
		{Label: "Mean", X: x, Y: p.Mean, Color: figure.Blue},
	}, markers...)
	sigmas := append([]figure.Series{
		{Label: "σ_al", X: x, Y: p.SigmaAleatoric, Color: figure.Orange},
		{Label: "σ_ep", X: x, Y: p.SigmaEpistemic, Color: figure.Green},
	}, markers...)
	return figure.Grid(2,
		figure.Lines(figure.Axes{X: input.name, Y: p.target}, prediction...),
		figure.Lines(figure.Axes{X: input.name, Y: "σ of " + p.target}, sigmas...),
	).Sized(9.3, 3.6)
}

// plotLevels plots the profile of a categorical input.
func (p profile) plotLevels(input modelInput) figure.Figure {
	var means, sigmas []figure.Estimate
	for i, category := range formatOptions(convertToAny(input.levels)) {
		means = append(means,
			figure.Estimate{Category: category, Value: p.Mean[i], Lower: p.outerLower[i], Upper: p.outerUpper[i]})
		sigmas = append(sigmas,
			figure.Estimate{Category: category, Label: "σ_al", Value: p.SigmaAleatoric[i]},
			figure.Estimate{Category: category, Label: "σ_ep", Value: p.SigmaEpistemic[i]})
	}
	meanLabel := fmt.Sprintf("%s: mean and %s", p.target, formatIntervalLabel(outerIntervalLevel))
	grid := figure.Grid(2,
		figure.ErrorBars(figure.Axes{X: meanLabel, Y: input.name}, means),
		figure.ErrorBars(figure.Axes{X: "σ of " + p.target, Y: input.name}, sigmas))
	return grid.Sized(9.3, max(grid.Height, 3.6))
}
