package model

import (
	"context"
	"fmt"
	"slices"

	"github.com/deepuq/deepuq/internal/progress"
	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/internal/crossfit"
	"github.com/deepuq/deepuq/uqlib/internal/preprocess"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/predict"
	"github.com/deepuq/deepuq/uqlib/table"
	"github.com/deepuq/deepuq/uqlib/train"
)

// Limits on a table to fit.
const (
	// MinRows is the minimum row count.
	MinRows = preprocess.MinRows
	// MaxValues is the maximum of the row count times the number of encoded inputs.
	MaxValues = preprocess.MaxValues
)

// SentinelError is returned by [Fit] for a repeated target value that may or may not mean a missing value.
type SentinelError = preprocess.SentinelError

// MaskSentinels replaces by NaN the values that [Fit] takes as missing in a target without being told, such as −9999.
// It returns their count.
func MaskSentinels(values []float64) int { return preprocess.MaskCustomarySentinels(values) }

// Options say what to fit. Only Targets is required. Names match as in [table.Table.Select].
type Options struct {
	// Targets names the columns to predict.
	Targets []string
	// Inputs names the columns to predict from. The default is all that have no other role and are not identifiers.
	Inputs []string
	// Ignore names columns to exclude.
	Ignore []string
	// Categorical names inputs whose numbers are codes. Text columns are always categorical.
	Categorical []string
	// Errors maps an input or a target to the column with its error bar: the standard deviation of its own, independent
	// noise. The model predicts a target's error-free value.
	Errors map[string]string
	// Group names the column whose equal values mark replicates of one object. By default they are detected.
	Group string
	// Time names the column that orders the rows, to validate forward in time. It defaults to the first date column.
	Time string
	// Weight names a column of non-negative row weights, which apply to training, calibration and the held-out scores.
	Weight string
	// Missing lists numbers that mean a missing value in any column.
	Missing []float64
	// KeepWild declares that sentinel values in the targets are real.
	KeepWild bool
	// Calibration, if set, holds further rows that resemble those to be predicted. They replace the held-out rows for
	// calibration and scores, and the networks then train on the whole table.
	Calibration *table.Table

	// Method defaults to [method.Default].
	Method method.Method
	// Hidden holds the widths of the dense layers. The default depends on the row count.
	Hidden []int
	// Members is the number of networks in each fold. It defaults to 2.
	Members int
	// Epochs is the number of passes over the training rows. By default the held-out rows choose it.
	Epochs int
	Seed   uint64
	// Backend defaults to [backend.Default].
	Backend *backend.Backend
	// Progress, if set, receives the completed fraction of the fit.
	Progress func(fraction float64)
}

// fitter holds what the stages of one fit share.
type fitter struct {
	options  Options
	dataset  *preprocess.Dataset
	schedule schedule
	// folds holds those that have held-out rows. Forward-validation folds come latest first.
	folds []crossfit.Fold
	// reportProgress takes the completed fraction of the fit, and the name of the stage.
	reportProgress func(fraction float64, stage string)
}

// Fit trains and calibrates a model. One seed gives one model on one backend and machine.
func Fit(ctx context.Context, t *table.Table, o Options) (m *Model, err error) {
	task := progress.Start("Fitting")
	defer func() { task.Finish(err) }()
	f, err := newFitter(t, o)
	if err != nil {
		return nil, err
	}
	f.reportProgress = func(fraction float64, stage string) {
		task.Update(fraction, stage)
		if o.Progress != nil {
			o.Progress(fraction)
		}
	}
	if o.Calibration != nil {
		if err := checkCalibrationTable(f.dataset.Pipeline, o.Calibration); err != nil {
			return nil, err
		}
	}
	best, err := f.search(ctx)
	if err != nil {
		return nil, err
	}
	return f.buildModel(ctx, best)
}

func newFitter(t *table.Table, o Options) (f *fitter, err error) {
	if o.Method == nil {
		o.Method = method.Default()
	}
	if o.Backend, err = backend.OrDefault(o.Backend); err != nil {
		return nil, err
	}
	caching := *o.Backend // The trials differ mostly in settings that do not change their graphs.
	caching.CachePrograms = true
	o.Backend = &caching
	f = &fitter{options: o}
	f.dataset, err = preprocess.Prepare(t, preprocess.Options{
		Targets: o.Targets, Inputs: o.Inputs, Ignore: o.Ignore, Categorical: o.Categorical, Errors: o.Errors,
		Group: o.Group, Time: o.Time, Weight: o.Weight, Missing: o.Missing, KeepWild: o.KeepWild,
	})
	if err != nil {
		return nil, err
	}
	if f.schedule, err = newSchedule(f.dataset, o); err != nil {
		return nil, err
	}
	f.folds = crossfit.Split(crossfit.Options{
		Groups: f.dataset.Groups, Times: f.dataset.Times, Seed: o.Seed,
		FoldCount: f.schedule.foldCount, HeldOutFraction: f.schedule.heldOutFraction,
	})
	f.folds = slices.DeleteFunc(f.folds, func(fold crossfit.Fold) bool { return len(fold.HeldOut) == 0 })
	slices.Reverse(f.folds)
	return f, nil
}

// buildModel trains and calibrates the networks of the best trial's candidate.
func (f *fitter) buildModel(ctx context.Context, best trial) (m *Model, err error) {
	m = &Model{pipeline: f.dataset.Pipeline, embedding: best.embedding, Summary: f.newSummary()}
	for j, transform := range best.transforms {
		m.targets = append(m.targets, target{Name: f.dataset.Targets[j].Name, Transform: transform})
		if transform.Kind != predict.Linear {
			m.Summary.Notes = append(m.Summary.Notes, fmt.Sprintf(
				"Target %q is modelled on a %s scale. Predictions are in its own units.", m.targets[j].Name, transform.Kind))
		}
	}
	heldOut, err := f.trainFinalNetworks(ctx, m, best)
	if err != nil {
		return nil, err
	}
	m.Summary.Networks = len(m.networks.Members)
	m.Summary.Architecture = describeNetwork(m.networks, m.embedding)
	for j, rows := range heldOut {
		if err := f.calibrateTarget(m, j, rows); err != nil {
			return nil, fmt.Errorf("calibrating %q: %w", m.targets[j].Name, err)
		}
	}
	return m, nil
}

func (f *fitter) newSummary() Summary {
	s := Summary{
		Rows: f.dataset.Len(), ExcludedRows: f.dataset.ExcludedRowCount, IsForwardValidated: !f.folds[0].Deployed,
		Method: f.options.Method.Describe().Name, Backend: f.options.Backend.Label(), Notes: f.dataset.Notes,
	}
	for _, fold := range f.folds {
		s.Folds = append(s.Folds, FoldSize{Training: len(fold.Training), HeldOut: len(fold.HeldOut)})
	}
	if f.options.Calibration != nil {
		s.CalibrationRows = f.options.Calibration.Len()
	}
	return s
}

// trainFinalNetworks sets m's networks, and returns the rows to calibrate each target on.
//
// Normally the folds' networks are the model's. Forward-validation folds lack the latest rows, and with a calibration
// table no rows need holding out, so in those cases the model's networks train on all rows.
func (f *fitter) trainFinalNetworks(ctx context.Context, m *Model, best trial) (heldOut []heldOutRows, err error) {
	unplanned, memberCount := f.newJob(best.candidate), len(f.folds)*f.schedule.membersPerFold
	stage := progressRange{searchEnd, 1, "training"}
	if f.options.Calibration == nil {
		if m.Summary.IsForwardValidated {
			stage.end = (stage.start + stage.end) / 2
		}
		job := f.addPlan(unplanned, best.candidate, f.folds, memberCount, stage)
		job.Trained = best.members
		laplace, err := f.trainNetworks(ctx, m, job)
		if err != nil {
			return nil, err
		}
		heldOut, err = f.predictOutOfFold(ctx, job, best.candidate, m.networks, laplace)
		if err != nil || !m.Summary.IsForwardValidated {
			return heldOut, err
		}
		stage.start, stage.end = stage.end, 1
	}
	allRows := []crossfit.Fold{{Training: crossfit.RowIndices(f.dataset.Len())}}
	job := f.addPlan(unplanned, best.candidate, allRows, max(memberCount/2, f.schedule.membersPerFold), stage)
	if _, err := f.trainNetworks(ctx, m, job); err != nil || heldOut != nil {
		return heldOut, err
	}
	return m.predictCalibrationTable(ctx, f.options)
}

// trainNetworks runs the job and sets m's networks. If the method has the Laplace term, they get it conditioned on all
// rows, and the result can condition it on others.
func (f *fitter) trainNetworks(ctx context.Context, m *Model, job train.Job) (laplace *train.LaplaceFit, err error) {
	if m.networks, err = train.Fit(ctx, job); err != nil {
		return nil, err
	}
	m.Summary.Steps = job.Plan.Epochs * len(job.Rows[0]) / job.Plan.Batch
	if !job.Method.Describe().UsesLaplace {
		return nil, nil
	}
	compiled, err := m.networks.Predictor(job.Backend)
	if err != nil {
		return nil, err
	}
	defer compiled.Close()
	if laplace, err = compiled.FitLaplace(ctx, job, f.dataset.Groups); err == nil {
		m.networks.Laplace, err = laplace.Condition(crossfit.RowIndices(f.dataset.Len()))
	}
	return laplace, err
}
