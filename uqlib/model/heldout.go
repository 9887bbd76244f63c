package model

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/deepuq/deepuq/uqlib/calibrate"
	"github.com/deepuq/deepuq/uqlib/internal/crossfit"
	"github.com/deepuq/deepuq/uqlib/internal/preprocess"
	"github.com/deepuq/deepuq/uqlib/predict"
	"github.com/deepuq/deepuq/uqlib/score"
	"github.com/deepuq/deepuq/uqlib/table"
	"github.com/deepuq/deepuq/uqlib/train"
)

// maxHeldOutRows bounds the rows that calibrate a target and that the summary stores.
const maxHeldOutRows = 10_000

// heldOutRows holds one target's labelled rows, with predictions from networks that did not train on them.
type heldOutRows struct {
	// predictions are uncalibrated. They and transformed, the labels, are in the transformed space.
	predictions predict.Predictions
	transformed []float64
	// y holds the labels in the target's units.
	y      []float64
	groups []int
}

func (h heldOutRows) selectRows(indices []int) heldOutRows {
	return heldOutRows{
		predictions: h.predictions.Rows(indices),
		transformed: crossfit.SelectRows(h.transformed, indices),
		y:           crossfit.SelectRows(h.y, indices),
		groups:      crossfit.SelectRows(h.groups, indices),
	}
}

// newHeldOutRows pairs the predictions p for the given rows with their labels for target j. It drops the rows without
// a label, and resamples the others in proportion to their weights.
func newHeldOutRows(
	p predict.Predictions, rows []int, labels preprocess.Labels, j int, transformed transformedLabels, groups []int,
) heldOutRows {
	p.IsMixture = true
	p.KnownAleatoricVariance = addVariances(p.KnownAleatoricVariance, crossfit.SelectRows(transformed.variances, rows))
	h := heldOutRows{
		predictions: p,
		transformed: crossfit.SelectRows(transformed.values, rows),
		y:           crossfit.SelectRows(labels.Targets[j].Values, rows),
		groups:      crossfit.SelectRows(groups, rows),
	}
	weights, labelCount := make([]float64, len(rows)), 0
	for i, row := range rows {
		if math.IsNaN(h.y[i]) {
			continue
		}
		weights[i] = 1
		if labels.Weights != nil {
			weights[i] = labels.Weights[row]
		}
		labelCount++
	}
	return h.selectRows(resample(weights, min(labelCount, maxHeldOutRows)))
}

// addVariances returns the elementwise sum of two slices, either of which may be nil for zeros.
func addVariances(first, second []float64) []float64 {
	if first == nil {
		return second
	}
	if second == nil {
		return first
	}
	return floats.AddTo(make([]float64, len(first)), first, second)
}

// resample returns count ascending indices, each in proportion to its weight, by systematic resampling. count equal
// weights give each of their indices once.
func resample(weights []float64, count int) (indices []int) {
	spacing, cumulative := floats.Sum(weights)/float64(count), 0.0
	for index, weight := range weights {
		for cumulative += weight; len(indices) < count && (float64(len(indices))+0.5)*spacing < cumulative; {
			indices = append(indices, index)
		}
	}
	return indices
}

// predictOutOfFold returns each target's held-out rows, from the folds that have networks. With laplace, each fold's
// term is conditioned on its own training rows.
func (f *fitter) predictOutOfFold(
	ctx context.Context, job train.Job, c candidate, networks *train.Ensemble, laplace *train.LaplaceFit,
) ([]heldOutRows, error) {
	compiled, err := networks.Predictor(job.Backend)
	if err != nil {
		return nil, err
	}
	defer compiled.Close()
	var rows []int
	parts := make([][]predict.Predictions, len(c.transforms))
	for foldIndex, fold := range f.folds[:min(len(f.folds), len(networks.Members))] {
		var memberIndices []int
		for k := foldIndex; k < len(networks.Members); k += len(f.folds) {
			memberIndices = append(memberIndices, k)
		}
		var terms []train.LaplaceTerm
		if laplace != nil {
			if terms, err = laplace.Condition(fold.Training); err != nil {
				return nil, err
			}
		}
		predictions, err := compiled.Select(memberIndices, terms).Predict(ctx, job.Train.Rows(fold.HeldOut))
		if err != nil {
			return nil, err
		}
		rows = append(rows, fold.HeldOut...)
		for j, p := range predictions {
			parts[j] = append(parts[j], p)
		}
	}
	heldOut := make([]heldOutRows, len(parts))
	for j, t := range f.dataset.Targets {
		transformed := transformLabels(t, c.transforms[j], f.options.Seed)
		heldOut[j] = newHeldOutRows(predict.Concatenate(parts[j]), rows, f.dataset.Labels, j, transformed, f.dataset.Groups)
	}
	return heldOut, nil
}

// checkCalibrationTable reports, before any training, what would keep t from calibrating the model.
func checkCalibrationTable(pipeline *preprocess.Pipeline, t *table.Table) error {
	if _, err := pipeline.Read(t); err != nil {
		return err
	}
	labels, err := pipeline.ReadLabels(t)
	if err != nil {
		return err
	}
	for _, target := range labels.Targets {
		if err := calibrate.CheckRowCount(len(findLabelledRows(target)), DefaultLevel); err != nil {
			return fmt.Errorf("%s: target %q: %w", t.Path(), target.Name, err)
		}
	}
	return nil
}

func findLabelledRows(t preprocess.Target) (rows []int) {
	for row, value := range t.Values {
		if !math.IsNaN(value) {
			rows = append(rows, row)
		}
	}
	return rows
}

// predictCalibrationTable returns each target's rows of o.Calibration.
func (m *Model) predictCalibrationTable(ctx context.Context, o Options) ([]heldOutRows, error) {
	labels, err := m.pipeline.ReadLabels(o.Calibration)
	if err != nil {
		return nil, err
	}
	in, err := m.pipeline.Read(o.Calibration)
	if err != nil {
		return nil, err
	}
	evaluator, err := m.newEvaluator(o.Backend)
	if err != nil {
		return nil, err
	}
	defer evaluator.close()
	allRows := crossfit.RowIndices(in.Len())
	rows := allRows
	if len(rows) > maxCalibrationTableRows {
		rows = resample(floats.Span(make([]float64, len(rows)), 1, 1), maxCalibrationTableRows)
	}
	predictions, err := evaluator.predictUncalibrated(ctx, in, rows)
	if err != nil {
		return nil, err
	}
	heldOut := make([]heldOutRows, len(predictions))
	for j, p := range predictions {
		transformed := transformLabels(labels.Targets[j], m.targets[j].Transform, o.Seed)
		heldOut[j] = newHeldOutRows(p, rows, labels, j, transformed, allRows)
	}
	return heldOut, nil
}

// maxCalibrationTableRows bounds the rows of [Options.Calibration] that are predicted. They are evenly spaced.
const maxCalibrationTableRows = 2 * maxHeldOutRows

// calibrateTarget sets the calibration of m's target j, and appends its scores to the summary.
func (f *fitter) calibrateTarget(m *Model, j int, h heldOutRows) error {
	if err := calibrate.CheckRowCount(len(h.y), DefaultLevel); err != nil {
		return err
	}
	t := &m.targets[j]
	calibration, err := predict.Calibrate(h.transformed, h.predictions)
	if err != nil {
		return err
	}
	scores, err := scoreHeldOut(h, *t, calibration)
	if err != nil {
		return err
	}
	m.Summary.HeldOut = append(m.Summary.HeldOut, scores)
	t.Calibration = calibration
	if f.options.Calibration == nil {
		networksPerMember := len(h.predictions.Members) / f.schedule.membersPerFold // Above 1 for dropout.
		cv := predict.CrossValidation{
			MemberCount: networksPerMember * len(m.networks.Members),
			GroupCount:  len(slices.Compact(slices.Sorted(slices.Values(h.groups)))),
		}
		if fold := f.folds[0]; fold.Deployed {
			cv.HeldOutFraction = float64(len(fold.HeldOut)) / float64(f.dataset.Len())
		}
		t.Calibration = calibration.ForEnsemble(h.predictions, cv)
	}
	return nil
}

// scoreHeldOut scores each third of the rows under a calibration fitted to the other two. Where those are too few, it
// uses overall, the calibration of all rows.
func scoreHeldOut(h heldOutRows, t target, overall predict.Calibration) (result HeldOut, err error) {
	const partCount = 3
	result = HeldOut{Target: t.Name, RowCount: len(h.y)}
	var lower, upper, logDensities []float64
	for _, part := range crossfit.Split(crossfit.Options{Groups: h.groups, FoldCount: partCount}) {
		calibration := overall
		if len(part.Training) >= calibrate.MinRows(DefaultLevel) {
			others := h.selectRows(part.Training)
			if calibration, err = predict.Calibrate(others.transformed, others.predictions); err != nil {
				return result, err
			}
		}
		own := h.selectRows(part.HeldOut)
		calibrated := calibration.Apply(own.predictions)
		pit, err := calibrated.PIT(own.transformed)
		if err != nil {
			return result, err
		}
		p := t.Transform.Invert(calibrated)
		partLower, partUpper, err := p.Interval(DefaultLevel)
		if err != nil {
			return result, err
		}
		partLogDensities, err := p.LogDensity(own.y)
		if err != nil {
			return result, err
		}
		result.Y = append(result.Y, own.y...)
		result.Mean = append(result.Mean, p.Mean...)
		result.SigmaTotal = append(result.SigmaTotal, p.SigmaTotal...)
		result.PIT = append(result.PIT, pit...)
		lower, upper = append(lower, partLower...), append(upper, partUpper...)
		logDensities = append(logDensities, partLogDensities...)
	}
	if result.Scores, err = score.All(result.Y, result.Mean, result.SigmaTotal); err != nil {
		return result, err
	}
	result.Scores.NLL = -floats.Sum(logDensities) / float64(len(logDensities))
	result.IntervalCoverage, err = score.IntervalCoverage(result.Y, lower, upper)
	return result, err
}
