// Package report presents the scores of one target's predictions as JSON, tables or an HTML page with plots, and
// writes the report directories of studies and sweeps.
package report

import (
	"cmp"
	"fmt"

	"github.com/deepuq/deepuq/uqlib/predict"
	"github.com/deepuq/deepuq/uqlib/score"
)

// Options add to a report. A nil *Options adds nothing.
type Options struct {
	// Title heads the page.
	Title string
	// Lower and Upper bound intervals whose coverage is reported as well, such as conformal ones.
	Lower, Upper []float64
	// Bins, from [score.BinValues] or [score.BinLabels], are scored separately. By names their column.
	Bins []score.Bin
	By   string
}

// Summary holds the scores of a set of rows.
type Summary struct {
	Rows int `json:"rows"`
	score.Scores
	// IntervalCoverage is the fraction of rows between Options.Lower and Options.Upper, or nil without them.
	IntervalCoverage *float64 `json:"interval_coverage,omitempty"`
}

// BinSummary holds the scores of one bin.
type BinSummary struct {
	score.Bin
	Summary
	// Bias is the mean of mean − y.
	Bias float64 `json:"bias"`
}

// Report holds the scores. Without bins, its JSON is one flat object.
type Report struct {
	Summary
	By   string       `json:"by,omitempty"`
	Bins []BinSummary `json:"bins,omitempty"`

	title       string
	y           []float64
	predictions predict.Predictions
	evaluation  *score.Evaluation
	intervals   *score.Intervals // computed on first use
}

// New scores the predictive distributions against the observed values y. For any other model, predictions need only
// Mean and SigmaTotal, which define a Gaussian.
func New(y []float64, predictions predict.Predictions, options *Options) (*Report, error) {
	options = cmp.Or(options, &Options{})
	var distribution score.Distribution
	if predictions.IsMixture {
		distribution = predictions
	}
	evaluation, err := score.Evaluate(y, predictions.Mean, predictions.SigmaTotal, distribution)
	if err != nil {
		return nil, err
	}
	r := &Report{By: options.By, title: options.Title, y: y, predictions: predictions, evaluation: evaluation}
	if r.Summary, err = summarize(evaluation, y, options.Lower, options.Upper); err != nil {
		return nil, err
	}
	for _, bin := range options.Bins {
		summary, err := r.summarizeBin(bin, options)
		if err != nil {
			return nil, fmt.Errorf("bin %q: %w", bin.Label, err)
		}
		r.Bins = append(r.Bins, summary)
	}
	return r, nil
}

func summarize(evaluation *score.Evaluation, y, lower, upper []float64) (Summary, error) {
	scores, err := evaluation.Scores()
	summary := Summary{Rows: len(y), Scores: scores}
	if err != nil || lower == nil && upper == nil {
		return summary, err
	}
	coverage, err := score.IntervalCoverage(y, lower, upper)
	summary.IntervalCoverage = &coverage
	return summary, err
}

func (r *Report) summarizeBin(bin score.Bin, options *Options) (summary BinSummary, err error) {
	if len(bin.Indices) == 0 {
		return summary, fmt.Errorf("it has none of the %d rows", len(r.y))
	}
	var y, lower, upper []float64
	for _, row := range bin.Indices {
		if row < 0 || row >= len(r.y) {
			return summary, fmt.Errorf("its index %d is outside the %d rows", row, len(r.y))
		}
		y = append(y, r.y[row])
		summary.Bias += (r.predictions.Mean[row] - r.y[row]) / float64(len(bin.Indices))
		if options.Lower != nil {
			lower = append(lower, options.Lower[row])
			upper = append(upper, options.Upper[row])
		}
	}
	summary.Bin = bin
	summary.Summary, err = summarize(r.evaluation.Rows(bin.Indices), y, lower, upper)
	return summary, err
}
