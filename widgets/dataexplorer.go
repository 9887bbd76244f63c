package widgets

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

const (
	// observationCount is the number of noisy copies of a galaxy in the histogram of its flux.
	observationCount = 300
	// plottedSigmas is the half-width of a plotted distribution, in standard deviations.
	plottedSigmas = 4
)

// DataExplorer shows one noisy galaxy, with controls for its amplitude, radius and angle and for the noise, beside the
// distribution of its flux over many observations. Each run, which must be trained on [synth.Galaxies], adds its
// prediction for the image.
func DataExplorer(runs ...*study.Run) { failOnError(openDataExplorer(runs)) }

// galaxyPlotter draws the figure of a [DataExplorer].
type galaxyPlotter struct {
	runs       []*study.Run
	predictors []*train.Predictor
}

func openDataExplorer(runs []*study.Run) (err error) {
	initial := study.Cell{Inject: synth.Input, Sigma: 0.1}
	if len(runs) > 0 {
		if err := checkRuns(runs...); err != nil {
			return err
		}
		initial = runs[0].Cell
	}
	plotter := galaxyPlotter{runs: runs}
	isLive := false
	defer func() {
		if !isLive {
			plotter.closePredictors()
		}
	}()
	for _, run := range runs {
		if !slices.Equal(run.Cell.Data.Shape(), synth.Galaxies.Shape()) {
			return fmt.Errorf("run %v cannot predict for a 32×32 galaxy: use runs with Data: synth.Galaxies", run.Cell)
		}
		predictor, err := run.Model.Predictor(nil)
		if err != nil {
			return err
		}
		plotter.predictors = append(plotter.predictors, predictor)
	}
	otherNoises := slices.DeleteFunc(synth.Noises(), func(n synth.Noise) bool { return n.Name() == initial.Inject.Name() })
	isLive, err = interact(plotter.plotGalaxy,
		Slider("Amplitude", 0.0005, 0.01).Step(0.0005).StartAt(0.007),
		Slider("Radius", 1, 10).Step(0.5).StartAt(4),
		Slider("Angle", -1.5, 1.5).Step(0.1).StartAt(0.7),
		Slider("σ_y", 0, max(0.3, initial.Sigma)).Step(max(0.01, initial.Sigma/100)).StartAt(initial.Sigma),
		Menu("Noise", append([]synth.Noise{initial.Inject}, otherNoises...)...))
	return err
}

func (p *galaxyPlotter) closePredictors() {
	for _, predictor := range p.predictors {
		predictor.Close()
	}
}

// observeGalaxy returns the first of observationCount noisy copies of galaxy, and the flux of each copy: its label
// plus the noise in its pixels.
func observeGalaxy(galaxy synth.Galaxy, noise synth.Noise, sigmaY float64) (synth.Example, []float64, error) {
	clean := galaxy.Example()
	const seed = 0 // A fixed seed keeps the noise pattern constant while a slider moves.
	noisy, err := synth.Observe(noise, sigmaY, seed, slices.Repeat([]synth.Example{clean}, observationCount)...)
	if err != nil {
		return synth.Example{}, nil, err
	}
	cleanSum := floats.Sum(clean.X)
	fluxes := make([]float64, len(noisy))
	for i, example := range noisy {
		fluxes[i] = example.Y + (floats.Sum(example.X) - cleanSum)
	}
	return noisy[0], fluxes, nil
}

func (p *galaxyPlotter) plotGalaxy(amplitude, radius, angle, sigmaY float64, noise synth.Noise) (figure.Figure, error) {
	galaxy := synth.Galaxy{Amplitude: amplitude, Radius: radius, Angle: angle}
	observation, fluxes, err := observeGalaxy(galaxy, noise, sigmaY)
	if err != nil {
		return figure.Figure{}, err
	}
	flux, deviation := galaxy.Flux(), stat.StdDev(fluxes, nil)
	series := []figure.Series{figure.VLine(fmt.Sprintf("True flux %.2f", flux), flux).In(figure.Black)}
	if sigmaY > 0 {
		series = append(series, figure.Bins(fmt.Sprintf("%d observations, σ = %.3f", observationCount, deviation), fluxes))
	}
	predictions, err := p.plotPredictions(observation)
	if err != nil {
		return figure.Figure{}, err
	}
	// The colour scale is fixed, so that a brighter galaxy looks brighter.
	image := figure.Images(figure.Image{
		Label: fmt.Sprintf("One observation, label %.2f", observation.Y), Pixels: observation.X, Min: -0.01, Max: 0.04,
	})
	histogram := figure.Lines(chooseFluxAxes(flux, deviation, predictions), append(series, predictions...)...)
	return figure.Grid(2, image.Sized(3.6, 3.3), histogram.Sized(4.8, 3.3)), nil
}

// chooseFluxAxes returns axes that include the observations, of the given standard deviation, and all predictions.
func chooseFluxAxes(flux, deviation float64, predictions []figure.Series) figure.Axes {
	halfWidth := max(0.5, plottedSigmas*deviation)
	axes := figure.Axes{X: "Flux", Y: "Density", XMin: flux - halfWidth, XMax: flux + halfWidth}
	for _, curve := range predictions {
		axes.XMin = min(axes.XMin, slices.Min(curve.X))
		axes.XMax = max(axes.XMax, slices.Max(curve.X))
	}
	return axes
}

// plotPredictions returns the Gaussian density that each run predicts for observation.
func (p *galaxyPlotter) plotPredictions(observation synth.Example) (curves []figure.Series, err error) {
	input := data.Set{Shape: synth.Galaxies.Shape()}
	for _, pixel := range observation.X {
		input.X = append(input.X, float32(pixel))
	}
	for i, predictor := range p.predictors {
		predictions, err := predictor.Predict(context.Background(), input)
		if err != nil {
			return nil, err
		}
		mean, sigma := predictions[0].Mean[0], predictions[0].SigmaAleatoric[0]
		label := fmt.Sprintf("%v: %.2f, σ_al = %.3f", p.runs[i].Cell, mean, sigma)
		density := distuv.Normal{Mu: mean, Sigma: sigma}.Prob
		curves = append(curves, figure.Curve(label, mean-plottedSigmas*sigma, mean+plottedSigmas*sigma, density))
	}
	return curves, nil
}
