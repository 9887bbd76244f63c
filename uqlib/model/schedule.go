package model

import (
	"cmp"
	"fmt"
	"math"

	"github.com/deepuq/deepuq/uqlib/internal/preprocess"
	"github.com/deepuq/deepuq/uqlib/train"
)

const (
	// The row counts from which a table counts as medium or large.
	mediumRowCount, largeRowCount = 2000, 20_000
	defaultMembersPerFold         = 2

	// The capacity levels run from 0 to maxLevel. Each doubles the training length of the one before, and divides its
	// weight decay by decayRatio.
	maxLevel, initialLevel = 5, 3
	decayRatio             = 2.5
	denseRate              = 0.02

	convolutionalRate, convolutionalBatch = 0.004, 32
	// These bound the multiplications in the forward passes of the final training, unless that leaves it under
	// minLongestEpochs.
	maxDenseMultiplications, maxConvolutionalMultiplications = 1e12, 2.5e11
	minLongestEpochs                                         = 10

	// maxBinInputs bounds the quantile bins of all columns together. Fewer than minBinCount for each are not tried.
	maxBinInputs, minBinCount = 192, 3
	minRowsPerBin             = 16
)

// schedule holds the settings that fixed rules derive from a table's size and the options.
type schedule struct {
	// plan is that of a dense network, without its member count, epochs and weight decay.
	plan                      train.Plan
	foldCount, membersPerFold int
	// heldOutFraction is that of [crossfit.Options].
	heldOutFraction float64
	// baseSteps and baseDecay are the training length and the weight decay of level 0.
	baseSteps int
	baseDecay float64
	// binCount is the number of quantile bins for each numeric column.
	binCount int
	// epochs is [Options.Epochs].
	epochs   int
	rowCount int
	layout   preprocess.Layout
}

func newSchedule(d *preprocess.Dataset, o Options) (s schedule, err error) {
	s = schedule{
		membersPerFold: cmp.Or(o.Members, defaultMembersPerFold), epochs: o.Epochs,
		rowCount: d.Len(), layout: d.Pipeline.Layout(),
	}
	if s.plan, err = train.Recommended.Plan(o.Method); err != nil {
		return s, err
	}
	p := &s.plan
	p.Standardise, p.UsePCA, p.Calibrate = false, false, false // The model does these itself.
	p.Seed = o.Seed
	p.UseSiLU, p.Rate = true, denseRate
	switch {
	case s.rowCount < mediumRowCount:
		s.foldCount, p.Batch = 10, 32
		s.baseSteps, s.baseDecay = 160, 6
		s.binCount = min(s.rowCount/minRowsPerBin, 16)
	case s.rowCount < largeRowCount:
		s.foldCount, s.heldOutFraction = 5, 0.1
		s.baseSteps, s.baseDecay = 160, 2.4
		s.binCount, p.Batch = 32, 128
	default:
		s.foldCount, s.heldOutFraction = 3, 0.05
		s.binCount, p.Batch = 32, 256
		s.baseSteps, s.baseDecay = max(640, s.rowCount/p.Batch/4), 0.6
		p.Hidden, p.Rate = []int{64, 64, 64}, denseRate/2
	}
	if s.layout.ImageShape != nil { // Convolutions cost a hundred times more, so images get fewer networks.
		s.foldCount = (s.foldCount + 1) / 2
	}
	s.binCount = min(s.binCount, maxBinInputs/max(s.layout.NumericCount, 1))
	if o.Hidden != nil {
		p.Hidden = o.Hidden
	}
	if maxMembers := train.MaxMembers / s.foldCount; o.Members < 0 || o.Members > maxMembers {
		return s, fmt.Errorf("the number of members is %d: give 1 to %d for each fold", o.Members, maxMembers)
	}
	p.Epochs = cmp.Or(o.Epochs, 1)
	return s, p.Check()
}

// newPlan returns the candidate's plan, without its member count and epochs, and its nominal number of steps.
func (s schedule) newPlan(c candidate, o Options) (plan train.Plan, steps int) {
	plan = s.plan
	maxMultiplications := float64(maxDenseMultiplications)
	if c.isConvolutional {
		plan.ImageShape = s.layout.ImageShape
		plan.Rate, plan.Batch = convolutionalRate, convolutionalBatch
		maxMultiplications = maxConvolutionalMultiplications
	}
	plan.WeightDecay = s.baseDecay / math.Pow(decayRatio, float64(c.level)) * denseRate / plan.Rate
	// Input scales suit smooth targets with irrelevant inputs, and bins the irregular ones. The scales add a layer that
	// decays, so each layer decays less.
	if plan.UseInputScales = c.embedding.Bins == nil && !c.isConvolutional; plan.UseInputScales {
		plan.WeightDecay /= 2
	}
	if s.epochs > 0 {
		return plan, s.epochs * s.rowCount / plan.Batch
	}
	architecture := plan.Architecture(o.Method, []int{c.embedding.width(s.layout)}, len(c.transforms))
	stepCost := float64(architecture.MultiplicationCount()) * float64(plan.Batch*s.foldCount*defaultMembersPerFold)
	maxSteps := max(int(maxMultiplications/stepCost), minLongestEpochs*s.rowCount/plan.Batch)
	return plan, min(s.baseSteps<<c.level, maxSteps)
}
