// Package train fits ensembles of networks with any method, and predicts with them.
//
// [Fit] takes a [Job] and returns an [Ensemble]. Members train in parallel on all cores, and each
// depends only on the seed and its own index, so a run is the same however it is scheduled,
// interrupted or resumed.
package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/network"
)

// NumericsVersion rises whenever a change to the networks or the trainer changes what a plan
// trains, beyond rounding. Stored runs are keyed by it.
const NumericsVersion = 1

// Recipe names a set of training settings.
type Recipe string

// The recipes. The zero value means Recommended.
const (
	// Recommended gives calibrated error bars on any data, with no tuning.
	Recommended Recipe = "recommended"
	// Paper is the recipe of the DeepUQ paper.
	Paper Recipe = "paper"
)

// Plan holds every setting of a training. Start from [Recipe.Plan], and change fields as needed.
type Plan struct {
	// Recipe decides the method's parametrisation and conventions; see [Plan.Parametrisation].
	Recipe  Recipe `json:"recipe"`
	Seed    uint64 `json:"seed"`
	Members int    `json:"members"`
	Epochs  int    `json:"epochs"`
	Batch   int    `json:"batch"`
	// Hidden holds the widths of the dense layers.
	Hidden []int `json:"hidden"`
	// Rate is Adam's learning rate, or its peak under OneCycle.
	Rate float64 `json:"rate"`
	// OneCycle raises the rate over the first tenth of the steps, then lowers it to zero.
	OneCycle bool `json:"one_cycle,omitempty"`
	// Clip, unless zero, limits the norm of each member's gradient.
	Clip float64 `json:"clip,omitempty"`
	// WeightDecay shrinks the parameters by this fraction of the rate at each step, as in AdamW.
	WeightDecay float64 `json:"weight_decay,omitempty"`
	// WeightDecayNumerator, divided by the row count or by 4,000 if that is larger, replaces a WeightDecay of zero.
	WeightDecayNumerator float64 `json:"prior,omitempty"`
	// Standardise gives inputs and labels mean 0 and standard deviation 1. Predictions are in the original units.
	Standardise bool `json:"standardise,omitempty"`
	// UseHeInit chooses He's weight initialisation.
	UseHeInit bool `json:"he,omitempty"`
	// UseSkipConnection adds a linear function of a table's inputs to the mean. On pixels it would propagate noise.
	UseSkipConnection bool `json:"shortcut,omitempty"`
	// UseSiLU chooses SiLU in place of ReLU for the dense layers.
	UseSiLU bool `json:"smooth,omitempty"`
	// UsePCA replaces images by their principal components, where those explain the labels; see
	// [Projection]. It needs Standardise.
	UsePCA bool `json:"project,omitempty"`
	// Augment shows each example under the job's symmetries: in each epoch, a projected image
	// under all of them, and any other input under one, drawn at random.
	Augment bool `json:"augment,omitempty"`
	// Calibrate scales σ and fits conformal intervals on the validation rows.
	Calibrate bool `json:"calibrate,omitempty"`
	// UseInputScales gives each input of a table a learned scale; see [network.Architecture].
	UseInputScales bool `json:"input_scales,omitempty"`
	// ImageShape, if set, says that each flat row ends in an image of [channels, height, width]. The image goes through
	// [network.CompactTrunk], and the row's other values join its output.
	ImageShape []int `json:"image_shape,omitempty"`
}

// Plan returns the recipe's settings for a method.
func (r Recipe) Plan(m method.Method) (Plan, error) {
	d := m.Describe()
	switch Recipe(strings.ToLower(string(cmp.Or(r, Recommended)))) {
	case Paper:
		return Plan{
			Recipe: Paper, Members: max(d.PaperMembers, 1), Epochs: 100, Batch: 100, Hidden: []int{64, 64}, Rate: 0.001,
		}, nil
	case Recommended:
		return Plan{
			Recipe: Recommended, Members: max(d.Members, 1), Epochs: 30, Batch: 64, Hidden: []int{64, 64},
			Rate: 0.002, OneCycle: true, Clip: 1, WeightDecayNumerator: 650,
			Standardise: true, UseHeInit: true, UseSkipConnection: true, UsePCA: true, Augment: true, Calibrate: true,
			UseSiLU: d.UsesLaplace, // With the tangent kernel of ReLUs, the estimate of the noise collapses on small sets.
		}, nil
	}
	return Plan{}, fmt.Errorf("unknown recipe %q: use %s or %s", r, Paper, Recommended)
}

// Limits on a plan, far above what is useful.
const (
	MaxMembers = 1000
	MaxEpochs  = 100_000
	MaxBatch   = 65_536
	MaxWidth   = 4096
	MaxLayers  = 16
)

// Check reports a setting that is out of range.
func (p Plan) Check() error {
	type count struct {
		name            string
		value, maxValue int
	}
	counts := []count{
		{"members", p.Members, MaxMembers}, {"epochs", p.Epochs, MaxEpochs},
		{"rows in a batch", p.Batch, MaxBatch}, {"hidden layers", len(p.Hidden), MaxLayers},
	}
	for _, width := range p.Hidden {
		counts = append(counts, count{"units in a hidden layer", width, MaxWidth})
	}
	for _, c := range counts {
		if c.value < 1 || c.value > c.maxValue {
			return fmt.Errorf("the number of %s is %d: give 1 to %d", c.name, c.value, c.maxValue)
		}
	}
	if !(p.Rate > 0 && p.Rate <= math.MaxFloat32) {
		return fmt.Errorf("the learning rate is %v: give a positive number, such as 0.001", p.Rate)
	}
	values := []float64{p.Clip, p.WeightDecay, p.WeightDecayNumerator}
	if !(slices.Min(values) >= 0 && slices.Max(values) <= math.MaxFloat32) {
		return fmt.Errorf("the plan's Clip, WeightDecay and WeightDecayNumerator are %v: give finite values ≥ 0", values)
	}
	if p.ImageShape != nil && (len(p.ImageShape) != 3 || slices.Min(p.ImageShape) < 1 || p.Standardise) {
		return fmt.Errorf("the plan's ImageShape is %v: give channels, height and width, and turn off Standardise",
			p.ImageShape)
	}
	if !slices.Contains([]Recipe{Paper, Recommended}, p.Recipe) {
		return fmt.Errorf("the plan's recipe is %q: start from train.Paper.Plan or train.Recommended.Plan", p.Recipe)
	}
	return nil
}

// Architecture returns the network that the plan trains for a method, an input shape and a number of targets.
func (p Plan) Architecture(m method.Method, input []int, targets int) network.Architecture {
	a := network.Architecture{
		Input: input, Trunk: network.PaperTrunk(input), Hidden: p.Hidden,
		Outputs: m.Describe().Outputs, Targets: targets,
		UseSkipConnection: p.UseSkipConnection && len(input) == 1, UseSiLU: p.UseSiLU,
		UseInputScales: p.UseInputScales && len(input) == 1,
	}
	if p.ImageShape != nil {
		a.Features = a.RowWidth() - data.Set{Shape: p.ImageShape}.Width()
		a.Input, a.Trunk = p.ImageShape, network.CompactTrunk(p.ImageShape)
		a.UseSkipConnection, a.UseInputScales = false, false
	}
	return a
}

// Fingerprint validates m and returns a hash of what it computes under the plan's recipe.
func (p Plan) Fingerprint(m method.Method) (string, error) {
	return method.Fingerprint(m, p.Parametrisation())
}

// Parametrisation returns the recipe's mapping of raw outputs to distributions.
func (p Plan) Parametrisation() method.Parametrisation {
	if p.Recipe == Paper {
		return method.PaperParametrisation
	}
	return method.StandardParametrisation
}

// effectiveWeightDecay returns the weight decay for a training set of rowCount rows.
func (p Plan) effectiveWeightDecay(rowCount int) float64 {
	const minRowCount = 4000
	return cmp.Or(p.WeightDecay, p.WeightDecayNumerator/float64(max(rowCount, minRowCount)))
}

// learningRateAt returns the learning rate of step, counted from 0, in a training of stepCount steps.
func (p Plan) learningRateAt(step, stepCount int) float64 {
	const warmupFraction = 0.1
	switch t := (float64(step) + 0.5) / float64(stepCount); {
	case !p.OneCycle:
		return p.Rate
	case t < warmupFraction:
		return p.Rate * t / warmupFraction
	default:
		return p.Rate * (1 - t) / (1 - warmupFraction)
	}
}
