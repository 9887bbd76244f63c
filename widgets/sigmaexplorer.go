package widgets

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/study"
)

// maxExploredRuns limits the runs of one [SigmaExplorer], whose figures are all stored in the notebook.
const maxExploredRuns = 500

// SigmaExplorer shows the distribution of a run's σ_al against the injected σ_y, with menus for the method, the data,
// the injection and the noise, and for the pooled members or the ensemble. Given no runs, it shows the paper's 24,
// which ship with the library.
//
// All of its figures are stored in the notebook, so the menus work without a kernel.
func SigmaExplorer(runs ...*study.Run) { failOnError(showSigmaExplorer(runs)) }

func showSigmaExplorer(runs []*study.Run) (err error) {
	if len(runs) == 0 {
		if runs, err = TrainAll(study.PaperCells()); err != nil {
			return err
		}
		ShowOrigins(runs...)
	}
	if len(runs) > maxExploredRuns {
		return fmt.Errorf("%d runs exceed the limit of %d for one explorer", len(runs), maxExploredRuns)
	}
	if err := checkRuns(runs...); err != nil {
		return err
	}
	menus, runIndices := buildRunMenus(runs)
	menus = append(menus, Menu("σ_al of", "the pooled members", "the ensemble"))
	controls := make([]boundControl, len(menus))
	for i, menu := range menus {
		if controls[i], err = menu.bind(reflect.TypeFor[string]()); err != nil {
			return err
		}
	}
	var figures []precomputedFigure
	for i, run := range runs {
		for viewIndex, view := range []study.View{{}, {Ensemble: true}} {
			f, err := plotSigmaDistribution(run, view)
			if err != nil {
				return err
			}
			figures = append(figures, precomputedFigure{indices: append(slices.Clone(runIndices[i]), viewIndex), figure: f})
		}
	}
	return showPrecomputed(controls, figures)
}

// buildRunMenus returns the menus that select a run, and each run's index in every menu.
// A "Run" menu is included only if runs share a name, as when they differ in their seed.
func buildRunMenus(runs []*study.Run) (menus []Control, runIndices [][]int) {
	labels := []string{"Method", "Data", "Noise on", "σ_y", "Run"}
	nameCounts := map[study.Name]int{}
	fields := make([][]string, len(runs))
	for i, run := range runs {
		name := run.Cell.Name()
		nameCounts[name]++
		fields[i] = []string{name.Method, name.Data, name.Inject, fmt.Sprint(name.SigmaY), strconv.Itoa(nameCounts[name])}
	}
	if len(nameCounts) == len(runs) {
		labels = labels[:len(labels)-1]
	}
	runIndices = make([][]int, len(runs))
	for menuIndex, label := range labels {
		var options []string
		for i := range runs {
			options = appendUnique(options, fields[i][menuIndex])
			runIndices[i] = append(runIndices[i], slices.Index(options, fields[i][menuIndex]))
		}
		menus = append(menus, Menu(label, options...))
	}
	return menus, runIndices
}

func plotSigmaDistribution(run *study.Run, view study.View) (figure.Figure, error) {
	sample, err := view.Sample(context.Background(), run)
	if err != nil {
		return figure.Figure{}, err
	}
	mean, deviation := stat.PopMeanStdDev(sample.Values, nil)
	label := "Pooled σ_al of " + formatCount(len(run.Members), "member")
	if view.Ensemble {
		label = "The ensemble's σ_al"
	}
	plan := run.Model.Plan
	axes := figure.Axes{
		Title: fmt.Sprintf("%s: %s (%s recipe, %s, seed %d)",
			sample.Panel, sample.Row, plan.Recipe, formatCount(plan.Epochs, "epoch"), plan.Seed),
		X: "Predicted σ_al", Y: "Density", XMax: max(2*sample.SigmaY, mean+plottedSigmas*deviation, 1.1*mean),
	}
	return figure.Lines(axes,
		figure.Bins(label, sample.Values).In(figure.Blue),
		figure.VLine(fmt.Sprintf("Mean %.3g, std %.2g", mean, deviation), mean).In(figure.Orange),
		figure.VLine(fmt.Sprintf("Injected σ_y = %v", sample.SigmaY), sample.SigmaY).In(figure.Black),
	).Sized(8, 3.4), nil
}
