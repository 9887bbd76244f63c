// Package widgets shows figures, tables, training progress and live controls in a Jupyter notebook.
//
// A call that cannot show its arguments ends the cell with a one-line error. Outside a notebook, tables and text go to
// standard output, a figure prints its description, and errors go to standard error without ending the program.
//
// Most cells link this package, so it uses interfaces for the types of packages table and model, which link slowly.
package widgets

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/uqlib/study"
)

// Show displays values in order: figures as images, tables and predictions as their first rows, runs and models as
// summaries, and long lists abbreviated. If a value is a non-nil error, Show displays nothing and ends the cell.
func Show(values ...any) {
	for _, value := range values {
		if err, isError := value.(error); isError {
			currentDisplay.fail(err)
			return
		}
	}
	for _, value := range values {
		outputs, err := buildView(value)
		if err == nil {
			err = showOutputs(outputs...)
		}
		failOnError(err)
	}
}

// ShowOrigins shows how many of the runs were shipped, loaded from the store or trained now, and on which backends.
func ShowOrigins(runs ...*study.Run) {
	if err := checkRuns(runs...); err != nil {
		failOnError(err)
		return
	}
	counts := map[study.Origin]int{}
	var backends, phrases []string
	for _, run := range runs {
		counts[run.Origin]++
		backends = appendUnique(backends, run.Model.Backends...)
	}
	for _, origin := range []study.Origin{study.Shipped, study.Stored, study.Trained} {
		if counts[origin] > 0 {
			phrases = append(phrases, formatCount(counts[origin], "run")+" "+string(origin))
		}
	}
	Show(fmt.Sprintf("%s (backend: %s).", strings.Join(phrases, ", "), strings.Join(backends, ", ")))
}

// checkRuns returns an error unless there is at least one run and every run has a trained model.
func checkRuns(runs ...*study.Run) error {
	if len(runs) == 0 {
		return errors.New("there are no runs to show: get some from widgets.Train or widgets.TrainAll")
	}
	for i, run := range runs {
		switch {
		case isPendingPlaygroundRun(run):
			return errors.New("the playground trains after its cell has ended: use its run in a later cell")
		case run == nil || run.Model == nil:
			return fmt.Errorf("run %d of %d has no trained model: check the error that came with it", i+1, len(runs))
		}
	}
	return nil
}

// appendUnique appends those of values that list does not contain.
func appendUnique[T comparable](list []T, values ...T) []T {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}
