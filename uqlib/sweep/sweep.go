// Package sweep runs a grid of experiments over many seeds, locally or on a Slurm cluster, and counts how often
// each of the paper's verdicts holds.
//
// [Read] expands a YAML file into experiments, and [Run] trains and scores them. [Frequencies] and [Spread] take
// the results, from [Run] or from [ReadCSV].
package sweep

import (
	"errors"
	"fmt"
	"slices"

	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

// MaxRuns is the maximum number of runs in a sweep.
const MaxRuns = 10_000

var errTooManyRuns = fmt.Errorf(
	"the sweep has more than %d runs: split it into several files, which can share a store", MaxRuns)

// Sweep is an expanded sweep file.
type Sweep struct {
	// Cells holds each experiment once, seed after seed.
	Cells []study.Cell
	// Warnings has an entry for each pair of data and injection that is excluded as incompatible.
	Warnings []string

	fileContent []byte
}

// newSweep returns the experiments of grid that can be trained.
func newSweep(grid study.Grid) (*Sweep, error) {
	// A lower bound comes first, since the expansion takes memory in proportion to its size.
	minRunCount := 1.0
	for _, length := range []int{
		len(grid.Methods), len(grid.Data), len(grid.Injects), len(grid.Sigmas),
		len(grid.Recipes), len(grid.TrainRows), len(grid.Members), len(grid.Epochs), len(grid.Seeds),
	} {
		minRunCount *= float64(max(length, 1))
	}
	if minRunCount > MaxRuns {
		return nil, errTooManyRuns
	}
	s := &Sweep{}
	isIncompatible := map[string]bool{}
	s.Cells = slices.DeleteFunc(grid.Cells(study.Cell{Recipe: train.Recommended}), func(cell study.Cell) bool {
		design := cell.Name().Design()
		if _, checked := isIncompatible[design]; !checked {
			err := checkDesign(cell)
			if isIncompatible[design] = err != nil; err != nil {
				s.Warnings = append(s.Warnings, err.Error())
			}
		}
		return isIncompatible[design]
	})
	if len(s.Cells) == 0 {
		return nil, errors.New(s.Warnings[0])
	}
	if len(s.Cells) > MaxRuns {
		return nil, errTooManyRuns
	}
	for _, cell := range s.Cells {
		if cell.Seed != s.Cells[0].Seed {
			break
		}
		if err := cell.Spec().Check(); err != nil {
			return nil, fmt.Errorf("%v: %w", cell, err)
		}
	}
	return s, nil
}

// checkDesign reports an injection that is incompatible with the experiment's data, at any size and noise level.
func checkDesign(cell study.Cell) error {
	const validSigmaY = 0.1
	err := synth.Spec{Source: cell.Data, Noise: cell.Inject, Sigma: validSigmaY, Train: 1, Validation: 1, Test: 1}.Check()
	if err != nil {
		return fmt.Errorf("%s noise on %s data is excluded: %w", cell.Inject.Name(), cell.Data.Name(), err)
	}
	return nil
}

// Describe labels a run of a sweep, as in "de/0d/input/0.1, paper recipe, 90000 rows, 10 × 100 epochs, seed 3".
func Describe(cell study.Cell) string {
	return fmt.Sprintf("%s, seed %d", describeWithoutSeed(cell), cell.Seed)
}

func describeWithoutSeed(cell study.Cell) string {
	plan, _ := cell.Plan() // A plan that is out of range is still returned.
	return fmt.Sprintf("%v, %s recipe, %d rows, %d × %d epochs",
		cell, plan.Recipe, cell.Spec().Train, plan.Members, plan.Epochs)
}
