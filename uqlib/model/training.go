package model

import (
	"math"
	"math/rand/v2"

	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/internal/crossfit"
	"github.com/deepuq/deepuq/uqlib/internal/preprocess"
	"github.com/deepuq/deepuq/uqlib/predict"
	"github.com/deepuq/deepuq/uqlib/train"
)

// progressRange is the part of a fit's progress that one training takes.
type progressRange struct {
	start, end float64
	stage      string
}

// transformedLabels holds a target's values and squared error bars in the space where the networks predict.
type transformedLabels struct {
	// values is NaN for a missing label. variances is nil without error bars.
	values, variances []float64
}

func transformLabels(t preprocess.Target, transform predict.Transform, seed uint64) (labels transformedLabels) {
	random := rand.New(rand.NewPCG(seed, 1))
	labels.values = make([]float64, len(t.Values))
	for row, value := range t.Values {
		labels.values[row] = transform.Dequantize(value, random)
	}
	if t.Errors == nil {
		return labels
	}
	labels.variances = make([]float64, len(t.Values))
	for row, value := range t.Values {
		if !math.IsNaN(value) {
			sigma := min(t.Errors[row]*transform.Slope(value), maxTransformedError)
			labels.variances[row] = sigma * sigma
		}
	}
	return labels
}

// maxTransformedError caps an error bar, in standard deviations of the target, where its label says nothing any more.
const maxTransformedError = 1e3

// newJob returns a job with the candidate's inputs and labels for all rows, and no plan.
func (f *fitter) newJob(c candidate) train.Job {
	d, layout := f.dataset, f.dataset.Pipeline.Layout()
	labelCount := d.Len() * len(d.Targets)
	job := train.Job{Method: f.options.Method, Backend: f.options.Backend, SkipLaplace: true}
	job.Train = data.Set{
		Shape: []int{c.embedding.width(layout)}, X: c.embedding.apply(d.X, layout), Y: make([]float32, labelCount),
	}
	weights, isWeighted := make([]float32, labelCount), d.Weights != nil
	for j, t := range d.Targets {
		labels := transformLabels(t, c.transforms[j], f.options.Seed)
		if labels.variances != nil && job.LabelVariances == nil {
			job.LabelVariances = make([]float32, labelCount)
		}
		for row, value := range labels.values {
			if math.IsNaN(value) {
				isWeighted = true
				continue
			}
			index := row*len(d.Targets) + j
			job.Train.Y[index], weights[index] = float32(value), 1
			if d.Weights != nil {
				weights[index] = float32(d.Weights[row])
			}
			if labels.variances != nil {
				job.LabelVariances[index] = float32(labels.variances[row])
			}
		}
	}
	if isWeighted {
		job.LabelWeights = weights
	}
	return job
}

// addPlan completes a job to train memberCount networks, of which network k belongs to the fold k mod len(folds).
func (f *fitter) addPlan(
	job train.Job, c candidate, folds []crossfit.Fold, memberCount int, stage progressRange,
) train.Job {
	plan, steps := f.schedule.newPlan(c, f.options)
	foldRows := crossfit.EpochRows(folds, 1, plan.Batch)
	job.Rows = make([][]int32, memberCount)
	for k := range job.Rows {
		job.Rows[k] = foldRows[k%len(folds)]
	}
	stepsPerEpoch := len(foldRows[0]) / plan.Batch
	plan.Members = memberCount
	plan.Epochs = min(max((steps+stepsPerEpoch/2)/stepsPerEpoch, 1), train.MaxEpochs)
	job.Plan = &plan
	job.Observe = func(networks *train.Ensemble) error {
		done, total := networks.Epochs()
		f.reportProgress(stage.start+(stage.end-stage.start)*float64(done)/float64(total), stage.stage)
		return nil
	}
	return job
}
