package study

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/predict"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

// Origin says where a run's weights came from.
type Origin string

// The origins of a run.
const (
	Shipped Origin = "shipped with deepuq"
	Stored  Origin = "loaded from the store"
	Trained Origin = "trained now"
)

// Run is a trained experiment with its predictions on the test set.
type Run struct {
	// Cell has its defaults filled in.
	Cell   Cell
	Key    string
	Origin Origin
	Model  *train.Ensemble
	// Y holds the test set's labels.
	Y []float64
	predict.Predictions

	settings Settings
	// backend is nil, and so the default, in a run that a later notebook cell restores.
	backend *backend.Backend `valuecodec:"transient"`
}

func newRun(ctx context.Context, b *backend.Backend, t *task, c checkpoint) (_ *Run, err error) {
	r := &Run{Cell: t.cell, Key: t.key, Origin: c.origin, Model: c.model, backend: b}
	if r.settings, err = t.cell.computeSettings(); err != nil {
		return nil, err
	}
	test, err := r.TestSet()
	if err != nil {
		return nil, err
	}
	r.Y = test.Labels(0)
	r.Predictions, err = r.Predict(ctx, test)
	return r, err
}

// TestSet generates the test set again. A run does not keep its inputs, which can be large.
func (r *Run) TestSet() (data.Set, error) { return r.Cell.Spec().Draw(synth.Test) }

// Predict returns the run's predictions for other inputs.
func (r *Run) Predict(ctx context.Context, set data.Set) (predict.Predictions, error) {
	predictions, err := r.Model.Predict(ctx, r.backend, set)
	if err != nil {
		return predict.Predictions{}, err
	}
	return predictions[0], nil
}

// Truth is the mean and σ of each test row's label given its input: the optimal prediction.
type Truth struct{ Mean, Sigma []float64 }

// Truth computes the truth for the test set. The error wraps [synth.ErrNoTruth] if it is unknown.
func (r *Run) Truth(ctx context.Context) (truth Truth, err error) {
	test, err := r.TestSet()
	if err != nil {
		return truth, err
	}
	truth.Mean, truth.Sigma, err = r.Cell.Spec().Truth(ctx, test)
	return truth, err
}

// String describes the run and its origin.
func (r *Run) String() string {
	plan, progress := r.Model.Plan, ""
	if done, total := r.Model.Epochs(); done < total {
		progress = fmt.Sprintf(" (%d%% trained)", 100*done/total)
	}
	return fmt.Sprintf("%v, %s recipe: %d × %d epochs%s, %s (backend %s; dead networks replaced: %d)",
		r.Cell, plan.Recipe, plan.Members, plan.Epochs, progress, r.Origin,
		strings.Join(r.Model.Backends, ", "), r.Model.Replaced())
}

// SigmaSample returns the members' pooled σ_al, as in the paper's Figure 2. It lets [figure.SigmaAl] take runs.
func (r *Run) SigmaSample() figure.SigmaSample {
	description := r.Cell.Method.Describe()
	return figure.SigmaSample{
		Panel:  cmp.Or(description.Title, description.Name),
		Row:    r.Cell.Name().Design(),
		SigmaY: r.Cell.Sigma,
		Values: r.PooledSigmaAleatoric(),
	}
}
