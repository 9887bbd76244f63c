package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/report"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

func init() {
	addCommand[reproduceCommand]("reproduce", "Train the paper's experiments, and write its figures and tables.")
	// Any command's help may use these lists, as ${methods}.
	commands = append(commands, kong.Vars{
		"methods": strings.Join(method.Names(), ", "),
		"sources": joinNames(synth.Sources()),
		"noises":  joinNames(synth.Noises()),
		"recipes": fmt.Sprintf("%s, %s", train.Paper, train.Recommended),
	})
}

func joinNames[T interface{ Name() string }](values []T) string {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = value.Name()
	}
	return strings.Join(names, ", ")
}

type reproduceCommand struct {
	Out      string    `required:"" placeholder:"DIR" help:"Directory for the figures, the tables and results.csv."`
	Recipe   string    `default:"paper" help:"One of ${recipes}."`
	Method   []string  `default:"de,der" help:"Any of ${methods}."`
	Data     []string  `default:"0d,2d" help:"Any of ${sources}; 2d-64 for larger galaxies."`
	Inject   []string  `default:"output,input" help:"Any of ${noises}."`
	Noise    []float64 `default:"0.01,0.05,0.1" help:"Levels of the injected noise σ_y."`
	Epochs   *int      `placeholder:"N" help:"Epochs, instead of the recipe's."`
	Members  *int      `placeholder:"K" help:"Networks in each deep ensemble, instead of the recipe's."`
	Seed     uint64    `placeholder:"S" help:"Seed of the data and the training."`
	TenSeeds bool      `help:"Add Figure 2 and the tables over the ten shipped seeds of DER."`
	Store    string    `placeholder:"DIR" help:"Use only this store, and not the shipped weights."`
	Paper    bool      `help:"Mark the paper's means and standard deviations in Figure 2."`
	Truth    bool      `help:"Mark the true σ in Figure 2."`
}

func (r *reproduceCommand) Run(c *console) error {
	cells, err := r.selectCells()
	if err != nil {
		return err
	}
	if err := createOutputDirectory(r.Out); err != nil {
		return err
	}
	bar := newProgressBar(c)
	runs, err := bar.runner(study.Runner{Store: r.Store, SkipShipped: r.Store != ""}).TrainAll(c.ctx, cells)
	bar.finish()
	if err != nil {
		return addStoreFlagHint(err)
	}
	view := study.View{Paper: r.Paper, Truth: r.Truth, PoolSeeds: r.TenSeeds}
	warnings, err := study.WriteReport(c.ctx, r.Out, runs, view)
	logWarnings(c, warnings)
	if err != nil {
		return err
	}
	r.logComparison(c, runs)
	originCounts, replacedCount := map[study.Origin]int{}, 0
	for _, run := range runs {
		originCounts[run.Origin]++
		replacedCount += run.Model.Replaced()
	}
	for _, origin := range []study.Origin{study.Trained, study.Stored, study.Shipped} {
		if originCounts[origin] > 0 {
			c.logf("Runs %s: %d", origin, originCounts[origin])
		}
	}
	c.logf("Dead networks replaced: %d. The figures, the tables and results.csv are in %s", replacedCount, r.Out)
	return nil
}

// selectCells returns the validated experiments that the flags select.
func (r *reproduceCommand) selectCells() ([]study.Cell, error) {
	grid, err := study.ParseGrid(r.Method, r.Data, r.Inject, r.Noise)
	if err != nil {
		return nil, err
	}
	if grid.Epochs, err = parseCountFlag("--epochs", r.Epochs); err != nil {
		return nil, err
	}
	if grid.Members, err = parseCountFlag("--members", r.Members); err != nil {
		return nil, err
	}
	cells := grid.Cells(study.Cell{Recipe: train.Recipe(r.Recipe), Seed: r.Seed})
	for _, cell := range cells {
		if _, err := cell.Key(); err != nil {
			return nil, err
		}
	}
	if r.TenSeeds {
		return r.selectTenSeedCells(cells)
	}
	return cells, nil
}

// parseCountFlag returns a list of the flag's value, which is empty if the flag is absent.
func parseCountFlag(flag string, count *int) ([]int, error) {
	if count == nil {
		return nil, nil
	}
	if *count < 1 {
		return nil, fmt.Errorf("%s is %d: give at least 1, or omit it for the recipe's number", flag, *count)
	}
	return []int{*count}, nil
}

// selectTenSeedCells returns every shipped seed of the selected experiments.
func (r *reproduceCommand) selectTenSeedCells(selected []study.Cell) ([]study.Cell, error) {
	if selected[0].WithDefaults().Recipe != train.Paper || r.Epochs != nil || r.Members != nil || r.Seed != 0 {
		return nil, errors.New("--ten-seeds uses the paper's settings: omit --recipe, --epochs, --members and --seed, " +
			"or use deepuq sweep")
	}
	isSelected := map[study.Name]bool{}
	for _, cell := range selected {
		if _, ok := cell.Name().Paper(); !ok {
			return nil, fmt.Errorf("--ten-seeds covers only the paper's experiments, not %v: use deepuq sweep", cell)
		}
		isSelected[cell.Name()] = true
	}
	return slices.DeleteFunc(study.TenSeedCells(), func(cell study.Cell) bool { return !isSelected[cell.Name()] }), nil
}

// logComparison names the paper's experiments that are outside their tolerances.
func (r *reproduceCommand) logComparison(c *console, runs []*study.Run) {
	if !r.TenSeeds {
		for _, s := range study.Summaries(runs) {
			if violations := s.OutsideBands(); violations != nil {
				c.logf("%v differs from the paper: %s", s.Name, strings.Join(violations, "; "))
			}
		}
		return
	}
	medians, withinCount := study.TenSeedMedians(runs), 0
	for _, m := range medians {
		if violations := m.OutsideBands(); violations != nil {
			c.logf("%v differs from the paper in the median of %d seeds: %s",
				m.Name, m.SeedCount, strings.Join(violations, "; "))
		} else {
			withinCount++
		}
	}
	c.logf("Experiments within tolerance on the medians over seeds: %d of %d", withinCount, len(medians))
}

func createOutputDirectory(directory string) error {
	if err := report.CreateDirectory(directory); err != nil {
		return fmt.Errorf("%w with --out", err)
	}
	return nil
}

func logWarnings(c *console, warnings []string) {
	for _, warning := range warnings {
		c.logf("%s", warning)
	}
}
