package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/store"
	"github.com/deepuq/deepuq/uqlib/study"
)

// Outcome holds the results and failures of some experiments, each in the experiments' order.
type Outcome struct {
	Results []study.Result
	// Failures holds the experiments without a result.
	Failures []Failure
	// TrainedCount counts the runs that were not finished before.
	TrainedCount int
}

// Failure is an experiment that gave no result, such as one whose training diverged.
type Failure struct {
	Cell study.Cell
	Err  error
}

// String names the experiment and the cause.
func (f Failure) String() string { return fmt.Sprintf("%s: %v", Describe(f.Cell), f.Err) }

// ErrUnfinished is the failure of an experiment whose run [Collect] finds unfinished.
var ErrUnfinished = errors.New("it is not trained yet")

// Run trains the experiments that are not shipped or stored, and scores all. An experiment that fails is listed in
// the outcome; the error is for a fault that affects all, such as a full disk. Only the runs in progress are in memory.
func Run(ctx context.Context, runner study.Runner, cells []study.Cell) (Outcome, error) {
	return runCells(ctx, runner, cells, trainAndScore)
}

// Collect is [Run] without training.
func Collect(ctx context.Context, runner study.Runner, cells []study.Cell) (Outcome, error) {
	statuses, err := runner.LookUp(ctx, cells)
	if err != nil {
		return Outcome{}, err
	}
	var finished []study.Cell
	var unfinished []Failure
	for i, cell := range cells {
		if statuses[i].Finished {
			finished = append(finished, cell)
		} else {
			unfinished = append(unfinished, Failure{cell, ErrUnfinished})
		}
	}
	outcome, err := Run(ctx, runner, finished)
	outcome.Failures = append(outcome.Failures, unfinished...)
	return outcome, err
}

type runMode int

const (
	trainOnly runMode = iota
	trainAndScore
)

func runCells(ctx context.Context, runner study.Runner, cells []study.Cell, mode runMode) (outcome Outcome, err error) {
	if _, err = backend.OrDefault(runner.Backend); err != nil { // One error, instead of a failure for each experiment.
		return outcome, err
	}
	states := make([]struct {
		result     study.Result
		wasTrained bool
		err        error
	}, len(cells))
	err = runner.ForEach(ctx, cells, func(i int, run *study.Run, err error) error {
		switch state := &states[i]; {
		case errors.Is(err, store.ErrUnusable):
			return err
		case err != nil:
			state.err = cmp.Or(errors.Unwrap(err), err) // A Failure adds the experiment's name itself.
		default:
			state.wasTrained = run.Origin == study.Trained
			if mode == trainAndScore {
				state.result, state.err = run.Result(ctx)
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return outcome, err
	}
	for i, state := range states {
		if state.wasTrained {
			outcome.TrainedCount++
		}
		if state.err != nil {
			outcome.Failures = append(outcome.Failures, Failure{cells[i], state.err})
		} else if mode == trainAndScore {
			outcome.Results = append(outcome.Results, state.result)
		}
	}
	return outcome, nil
}
