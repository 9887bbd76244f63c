package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/internal/crossfit"
	"github.com/deepuq/deepuq/uqlib/predict"
	"github.com/deepuq/deepuq/uqlib/table"
)

const (
	// DefaultLevel is the default nominal coverage of an interval.
	DefaultLevel = 0.9
	// MaxSamples limits [PredictOptions.Samples], and the length of [PredictOptions.Quantiles].
	MaxSamples = 10_000

	// blockRowCount is the number of rows predicted at a time. It bounds the memory of the members' separate outputs.
	blockRowCount = 1000
)

// PredictOptions configure a prediction. A nil *PredictOptions gives the defaults.
type PredictOptions struct {
	// Level is the nominal coverage of the intervals. It defaults to [DefaultLevel].
	Level float64
	// Quantiles lists the probabilities of [Prediction.QuantileColumns].
	Quantiles []float64
	// Samples is the length of [Prediction.SampleColumns], and Seed selects them.
	Samples int
	Seed    uint64
	// Backend defaults to [backend.Default].
	Backend *backend.Backend
}

// Prediction is a model's calibrated distribution for one target, in its units and in the order of the rows.
type Prediction struct {
	Target string
	// Predictions gives the mean, the three σ, quantiles, densities, PIT and samples. The σ are standard deviations, and
	// the squares of SigmaAleatoric and SigmaEpistemic sum to that of SigmaTotal.
	predict.Predictions
	// Lower and Upper bound the conformal interval at [PredictOptions.Level].
	Lower, Upper []float64
	// QuantileColumns and SampleColumns hold what the options request, each with one value for each row.
	QuantileColumns, SampleColumns [][]float64
	// Outside gives the reason why a row lies outside the training data, where no error bar can be trusted. It is empty
	// for the other rows, and the same for all targets.
	Outside []string
	// HasMissingInput reports whether a row lacks an input value. It is the same for all targets.
	HasMissingInput []bool
}

// Labeled is a prediction for the rows of a table that have a value of the target.
type Labeled struct {
	// Prediction describes the measured value, so it includes the target's error bar if the table has that column.
	Prediction
	Y []float64
	// RowIndices holds the rows' indices in the table.
	RowIndices []int
}

// Predict returns a prediction for each target. It finds the inputs by name, and ignores other columns.
func (m *Model) Predict(ctx context.Context, t *table.Table, options *PredictOptions) ([]Prediction, error) {
	p, err := m.newPredictor(options)
	if err != nil {
		return nil, err
	}
	defer p.close()
	return p.predict(ctx, t, 0)
}

// PredictLabeled returns, for each target, its values in t and their predictions, ready for scoring. It reads missing
// values and sentinels as [Fit] did.
func (m *Model) PredictLabeled(ctx context.Context, t *table.Table, options *PredictOptions) ([]Labeled, error) {
	labels, err := m.pipeline.ReadLabels(t)
	if err != nil {
		return nil, err
	}
	p, err := m.newPredictor(options)
	if err != nil {
		return nil, err
	}
	defer p.close()
	for j, target := range labels.Targets {
		p.labelVariances[j] = transformLabels(target, m.targets[j].Transform, 0).variances
	}
	predictions, err := p.predict(ctx, t, 0)
	if err != nil {
		return nil, err
	}
	results := make([]Labeled, len(predictions))
	for j, prediction := range predictions {
		rows := findLabelledRows(labels.Targets[j])
		results[j] = Labeled{prediction.selectRows(rows), crossfit.SelectRows(labels.Targets[j].Values, rows), rows}
	}
	return results, nil
}

func (p Prediction) selectRows(rows []int) Prediction {
	if len(rows) == p.Len() {
		return p
	}
	p.Predictions, p.Outside = p.Rows(rows), crossfit.SelectRows(p.Outside, rows)
	p.HasMissingInput = crossfit.SelectRows(p.HasMissingInput, rows)
	p.Lower, p.Upper = crossfit.SelectRows(p.Lower, rows), crossfit.SelectRows(p.Upper, rows)
	for _, columns := range [][][]float64{p.QuantileColumns, p.SampleColumns} {
		for k, column := range columns {
			columns[k] = crossfit.SelectRows(column, rows)
		}
	}
	return p
}

// predictor is a model compiled for a backend, with its options. It is safe for concurrent use.
type predictor struct {
	evaluator
	options PredictOptions
	// labelVariances holds each target's squared error bars in the transformed space, or nil.
	labelVariances [][]float64
	// isSummaryOnly drops each block's mixture, which takes most of the memory. Only a Prediction's fields are then valid.
	isSummaryOnly bool
}

func (m *Model) newPredictor(options *PredictOptions) (p *predictor, err error) {
	p = &predictor{options: *cmp.Or(options, &PredictOptions{}), labelVariances: make([][]float64, len(m.targets))}
	p.options.Level = cmp.Or(p.options.Level, DefaultLevel)
	if o := p.options; o.Samples < 0 || max(o.Samples, len(o.Quantiles)) > MaxSamples {
		return nil, fmt.Errorf("%d samples and %d quantiles are requested: give 0 to %d of each",
			o.Samples, len(o.Quantiles), MaxSamples)
	}
	if sorted := slices.Sorted(slices.Values(p.options.Quantiles)); len(slices.Compact(sorted)) < len(sorted) {
		return nil, fmt.Errorf("the quantiles %v repeat a probability: give each once", p.options.Quantiles)
	}
	if _, err := (predict.Predictions{}).Quantiles(p.options.Quantiles...); err != nil {
		return nil, err
	}
	for _, t := range m.targets {
		if err := t.Calibration.CheckLevel(p.options.Level); err != nil {
			return nil, err
		}
	}
	p.evaluator, err = m.newEvaluator(p.options.Backend)
	return p, err
}

// predict returns each target's prediction for t, which is the part of a larger table that starts at firstRowIndex.
func (p *predictor) predict(ctx context.Context, t *table.Table, firstRowIndex int) ([]Prediction, error) {
	in, err := p.pipeline.Read(t)
	if err != nil {
		return nil, err
	}
	outside := p.pipeline.FindOutside(in)
	results := make([]Prediction, len(p.targets))
	for j, target := range p.targets {
		results[j] = Prediction{
			Target: target.Name, Outside: outside, HasMissingInput: in.HasMissing,
			QuantileColumns: make([][]float64, len(p.options.Quantiles)), SampleColumns: make([][]float64, p.options.Samples),
		}
	}
	blocks := make([][]predict.Predictions, len(p.targets))
	for rows := range slices.Chunk(crossfit.RowIndices(in.Len()), blockRowCount) {
		uncalibrated, err := p.predictUncalibrated(ctx, in, rows)
		if err != nil {
			return nil, err
		}
		for j, block := range uncalibrated {
			labelVariances := crossfit.SelectRows(p.labelVariances[j], rows)
			block.KnownAleatoricVariance = addVariances(block.KnownAleatoricVariance, labelVariances)
			block = p.targets[j].calibrate(block)
			if err := results[j].appendColumns(block, p.options, j, firstRowIndex+rows[0]); err != nil {
				return nil, err
			}
			if p.isSummaryOnly {
				block = predict.Predictions{
					Mean: block.Mean, SigmaTotal: block.SigmaTotal,
					SigmaAleatoric: block.SigmaAleatoric, SigmaEpistemic: block.SigmaEpistemic,
				}
			}
			blocks[j] = append(blocks[j], block)
		}
	}
	for j := range results {
		if blocks[j] != nil {
			results[j].Predictions = predict.Concatenate(blocks[j])
		}
	}
	return results, nil
}

// calibrate returns the calibrated form of p, in the target's units.
func (t target) calibrate(p predict.Predictions) predict.Predictions {
	if t.Version1 != nil {
		return calibrateVersion1(p, t)
	}
	return t.Transform.Invert(t.Calibration.Apply(p))
}

// appendColumns appends the interval, quantiles and samples of a block of rows.
func (p *Prediction) appendColumns(block predict.Predictions, o PredictOptions, targetIndex, firstRowIndex int) error {
	lower, upper, err := block.Interval(o.Level)
	if err != nil {
		return err
	}
	p.Lower, p.Upper = append(p.Lower, lower...), append(p.Upper, upper...)
	quantiles, err := block.Quantiles(o.Quantiles...)
	if err != nil {
		return err
	}
	for k, column := range quantiles {
		p.QuantileColumns[k] = append(p.QuantileColumns[k], column...)
	}
	const targetSeedShift = 48 // Gives each target its own random numbers.
	for k, column := range block.Samples(o.Samples, o.Seed^uint64(targetIndex)<<targetSeedShift, firstRowIndex) {
		p.SampleColumns[k] = append(p.SampleColumns[k], column...)
	}
	return nil
}
