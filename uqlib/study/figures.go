package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

// Figure1 draws a line and a galaxy under each injection, as the paper's Figure 1 does at σ_y = 0.1.
func Figure1(sigmaY float64, seed uint64) (figure.Figure, error) {
	const slope = 0.2
	var lines [2]figure.Series
	var galaxies [2]figure.Image
	clean := append(synth.Line(slope), synth.Galaxy{Amplitude: 0.007, Radius: 4, Angle: 0.7}.Example())
	for i, noise := range []synth.Noise{synth.Output, synth.Input} {
		noisy, err := synth.Observe(noise, sigmaY, seed, clean...)
		if err != nil {
			return figure.Figure{}, err
		}
		labelNoise := func(e synth.Example) string {
			if sigmaX, err := e.InputSigma(sigmaY); err == nil && noise == synth.Input {
				return fmt.Sprintf("σ_x = %.2g → σ_y = %v", sigmaX, sigmaY)
			}
			return fmt.Sprintf("σ_y = %v", sigmaY)
		}
		galaxy := noisy[len(noisy)-1]
		galaxies[i] = figure.Image{Label: fmt.Sprintf("%s, y = %.2f", labelNoise(galaxy), galaxy.Y), Pixels: galaxy.X}
		lines[i].Label = labelNoise(clean[0])
		for _, point := range noisy[:len(noisy)-1] {
			lines[i].X, lines[i].Y = append(lines[i].X, point.X[0]), append(lines[i].Y, point.Y)
		}
	}
	return figure.Figure1(lines[0], lines[1], galaxies[0], galaxies[1]), nil
}

// View selects what [Figure2] shows. The zero value is the paper's figure.
type View struct {
	// Ensemble draws each row's σ_al, the root mean square over the members, instead of pooling the members.
	Ensemble bool
	// Paper adds the paper's mean and standard deviation, and Truth the root mean square of the true σ, where known.
	Paper, Truth bool
	// PoolSeeds draws one density for all seeds of an experiment, and names the seeds in the panels' titles.
	PoolSeeds bool
}

// Sample returns what the view draws of a run.
func (v View) Sample(ctx context.Context, r *Run) (figure.SigmaSample, error) {
	sample := r.SigmaSample()
	if v.Ensemble {
		sample.Values = r.SigmaAleatoric
	}
	// σ_al is in the labels' units under any recipe, but a user-defined method or generator may reuse a name.
	isBuiltIn := isDefinedWith[method.DeepEnsemble](r.Cell.Method) && hasBuiltInGenerators(r.Cell.Spec())
	if paper, ok := r.Cell.Name().Paper(); ok && v.Paper && isBuiltIn {
		sample.PaperMean, sample.PaperStd = paper.SigmaMean, paper.SigmaStd
	}
	if v.Truth {
		truth, err := r.Truth(ctx)
		if err == nil {
			sample.TrueRMS = rootMeanSquare(truth.Sigma)
		} else if !errors.Is(err, synth.ErrNoTruth) {
			return sample, err
		}
	}
	return sample, nil
}

// Figure2 draws the runs' distributions of σ_al against the injected noise, with a panel for each method and setting.
func Figure2(ctx context.Context, runs []*Run, view View) (figure.Figure, error) {
	var samples []figure.SigmaSample
	for _, experiment := range GroupByExperiment(Summaries(runs)) {
		var ofExperiment []figure.SigmaSample
		for _, i := range experiment.Indices {
			sample, err := view.Sample(ctx, runs[i])
			if err != nil {
				return figure.Figure{}, err
			}
			sample.Panel = JoinLabels(titleMethod(runs[i], runs), experiment.Setting)
			ofExperiment = append(ofExperiment, sample)
		}
		if view.PoolSeeds {
			ofExperiment = []figure.SigmaSample{poolSamples(ofExperiment, runs[experiment.Indices[0]].settings.Members)}
		}
		samples = append(samples, ofExperiment...)
	}
	return figure.SigmaAl(samples...), nil
}

// titleMethod returns the title of r's method, with its name if another method among all has the same title.
func titleMethod(r *Run, all []*Run) string {
	own := r.Cell.Method.Describe()
	hasSameTitle := func(other *Run) bool {
		description := other.Cell.Method.Describe()
		return description.Title == own.Title && description.Name != own.Name
	}
	if slices.ContainsFunc(all, hasSameTitle) {
		return JoinLabels(own.Title, own.Name)
	}
	return cmp.Or(own.Title, own.Name)
}

// poolSamples concatenates the samples of one experiment's seeds, each of memberCount networks.
func poolSamples(samples []figure.SigmaSample, memberCount int) figure.SigmaSample {
	pooled := samples[0]
	pooled.Values = nil
	var trueRMS []float64
	for _, sample := range samples {
		pooled.Values = append(pooled.Values, sample.Values...)
		trueRMS = append(trueRMS, sample.TrueRMS)
	}
	pooled.TrueRMS = rootMeanSquare(trueRMS)
	if memberCount > 1 {
		pooled.Panel = JoinLabels(pooled.Panel, fmt.Sprint(memberCount, " members"))
	}
	if len(samples) > 1 {
		pooled.Panel = JoinLabels(pooled.Panel, fmt.Sprint(len(samples), " seeds pooled"))
	} else {
		pooled.Panel = JoinLabels(pooled.Panel, "1 seed")
	}
	return pooled
}

// Curves returns one line for each member: a metric of its history, such as [train.Epoch.ValidationLoss], by epoch.
func Curves(m *train.Ensemble, label string, metric func(train.Epoch) float32) (curves []figure.Series) {
	for _, member := range m.Members {
		curve := figure.Series{Label: label}
		for _, epoch := range member.History {
			curve.Y = append(curve.Y, float64(metric(epoch)))
		}
		if curve.Y != nil {
			curves = append(curves, curve)
		}
	}
	return curves
}

// LossCurves draws the members' losses and their validation MSE by epoch.
func LossCurves(m *train.Ensemble) figure.Figure {
	newCurves := func(label string, color figure.Color, metric func(train.Epoch) float32) []figure.Series {
		curves := Curves(m, label, metric)
		for i := range curves {
			curves[i].Color = color
		}
		return curves
	}
	trainLoss := newCurves("Training", figure.Blue, func(e train.Epoch) float32 { return e.TrainLoss })
	validationLoss := newCurves("Validation", figure.Orange, func(e train.Epoch) float32 { return e.ValidationLoss })
	validationMSE := newCurves("Validation", figure.Orange, func(e train.Epoch) float32 { return e.ValidationMSE })
	description := m.Method.Describe()
	return figure.Grid(2,
		figure.Lines(figure.Axes{X: "Epoch", Y: "Loss"}, append(trainLoss, validationLoss...)...),
		figure.Lines(figure.Axes{X: "Epoch", Y: "Validation MSE", LogY: true}, validationMSE...),
	).Titled(cmp.Or(description.Title, description.Name))
}
