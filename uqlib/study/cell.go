// Package study runs experiments on synthetic data, including those of the DeepUQ paper.
//
// A [Cell] describes an experiment, and [Train] returns its [Run]. Runs are stored under a hash of everything
// that affects them: a repeated request loads the run, an interrupted run resumes from its last saved epoch, and
// any change trains from scratch. The runs of the paper's 24 experiments ship with the library.
package study

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

// The recommended recipe is tested on recommendedTestRows rows, or on as many as have maxTestValues input values.
const (
	recommendedTestRows = 10_000
	maxTestValues       = 1 << 24
)

// Cell is one experiment. Zero values give the defaults.
type Cell struct {
	// Method defaults to a deep ensemble, Data to the lines and Inject to noise on the output.
	Method method.Method
	Data   synth.Source
	Inject synth.Noise
	// Sigma is the injected noise σ_y. Zero gives noiseless data.
	Sigma float64
	// Recipe defaults to train.Recommended.
	Recipe train.Recipe
	// Seed determines the data and the training.
	Seed uint64

	// Members and Epochs override the recipe's.
	Members, Epochs int
	// Adjust, if set, may change any other setting of the recipe. In a [Run]'s Cell it is nil, and the values that
	// it changed apply instead, unless Adjust is set again.
	Adjust func(*train.Plan)
	// The row counts default to the data's own. The recommended recipe is tested on 10,000 rows.
	TrainRows, ValidationRows, TestRows int

	adjustment *planAdjustment
}

// planAdjustment is the effect of [Cell.Adjust] as plain data, which a notebook variable can hold.
type planAdjustment struct{ before, after train.Plan }

// applyTo sets the fields of plan that the adjustment changed.
func (a *planAdjustment) applyTo(plan *train.Plan) {
	before, after := reflect.ValueOf(a.before), reflect.ValueOf(a.after)
	for i := range before.NumField() {
		if !reflect.DeepEqual(before.Field(i).Interface(), after.Field(i).Interface()) {
			reflect.ValueOf(plan).Elem().Field(i).Set(after.Field(i))
		}
	}
}

// WithDefaults returns c with its method, data, injection and recipe filled in.
func (c Cell) WithDefaults() Cell {
	spec := synth.Spec{Source: c.Data, Noise: c.Inject}.WithDefaults()
	c.Data, c.Inject = spec.Source, spec.Noise
	c.Recipe = train.Recipe(strings.ToLower(string(cmp.Or(c.Recipe, train.Recommended))))
	if c.Method == nil {
		c.Method = method.DeepEnsemble{}
	}
	return c
}

// withoutClosure returns c with Adjust replaced by its effect.
func (c Cell) withoutClosure() (Cell, error) {
	if c.Adjust == nil {
		return c, nil
	}
	before, err := c.unadjustedPlan()
	if err != nil {
		return c, err
	}
	after, err := c.Plan()
	c.Adjust, c.adjustment = nil, &planAdjustment{before, after}
	return c, err
}

// Spec returns the experiment's data set.
func (c Cell) Spec() synth.Spec {
	spec := synth.Spec{
		Source: c.Data, Noise: c.Inject, Sigma: c.Sigma, Seed: c.Seed,
		Train: c.TrainRows, Validation: c.ValidationRows, Test: c.TestRows,
	}.WithDefaults()
	if c.TestRows == 0 && c.WithDefaults().Recipe != train.Paper {
		spec.Test = max(spec.Test, min(recommendedTestRows, maxTestValues/inputWidth(spec.Source)))
	}
	return spec
}

func inputWidth(source synth.Source) int { return max(data.Set{Shape: source.Shape()}.Width(), 1) }

// Plan returns the experiment's training settings.
func (c Cell) Plan() (train.Plan, error) {
	plan, err := c.unadjustedPlan()
	if err != nil {
		return plan, err
	}
	if c.Adjust != nil {
		c.Adjust(&plan)
	} else if c.adjustment != nil {
		c.adjustment.applyTo(&plan)
	}
	return plan, plan.Check()
}

func (c Cell) unadjustedPlan() (train.Plan, error) {
	c = c.WithDefaults()
	plan, err := c.Recipe.Plan(c.Method)
	if err != nil {
		return plan, err
	}
	plan.Seed = c.Seed
	plan.Members = cmp.Or(c.Members, plan.Members)
	plan.Epochs = cmp.Or(c.Epochs, plan.Epochs)
	return plan, nil
}

// Name returns the names and the noise level that results list the experiment under.
func (c Cell) Name() Name {
	c = c.WithDefaults()
	return Name{c.Method.Describe().Name, c.Data.Name(), c.Inject.Name(), c.Sigma}
}

// String returns the experiment's name.
func (c Cell) String() string { return c.Name().String() }
