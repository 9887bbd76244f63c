package study

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/score"
	"github.com/deepuq/deepuq/uqlib/synth"
)

// Summary holds the metrics that the paper reports for a run.
type Summary struct {
	Name
	Settings
	Seed uint64
	// ValidationMSE and ValidationLoss are the first member's after its last epoch. Under the recommended recipe
	// the loss is on standardised labels.
	ValidationMSE, ValidationLoss float64
	// SigmaMean and SigmaStd describe the members' pooled σ_al on the test set.
	SigmaMean, SigmaStd float64
	// Calibrated is the paper's criterion: |SigmaMean − σ_y| ≤ SigmaStd.
	Calibrated bool
}

func (s Summary) meetsCalibrationCriterion() bool {
	return math.Abs(s.SigmaMean-s.SigmaY) <= s.SigmaStd
}

// Summary returns the run's metrics, computed as in the paper.
func (r *Run) Summary() Summary {
	s := Summary{Name: r.Cell.Name(), Settings: r.settings, Seed: r.Model.Plan.Seed}
	if history := r.Model.Members[0].History; len(history) > 0 {
		last := history[len(history)-1]
		s.ValidationMSE, s.ValidationLoss = float64(last.ValidationMSE), float64(last.ValidationLoss)
	}
	s.SigmaMean, s.SigmaStd = stat.PopMeanStdDev(r.PooledSigmaAleatoric(), nil)
	s.Calibrated = s.meetsCalibrationCriterion()
	return s
}

// Summaries returns each run's summary.
func Summaries(runs []*Run) []Summary {
	summaries := make([]Summary, len(runs))
	for i, r := range runs {
		summaries[i] = r.Summary()
	}
	return summaries
}

// SummariesOf returns each result's summary.
func SummariesOf(results []Result) []Summary {
	summaries := make([]Summary, len(results))
	for i, r := range results {
		summaries[i] = r.Summary
	}
	return summaries
}

// Result adds to a summary the run's scores on the test set and against the truth.
type Result struct {
	Summary
	// SigmaRMS and SigmaTrueRMS are the root mean squares of the ensemble's σ_al and of the true σ.
	SigmaRMS, SigmaTrueRMS float64
	// Coverage90 is the fraction of test labels inside their 90% intervals.
	Coverage90 float64
	// RMSE is that of the predicted mean against the labels, and ModelRMSE against the true mean.
	// If the truth is unknown, ModelRMSE and SigmaTrueRMS are NaN.
	RMSE, ModelRMSE float64
	// Replaced counts the dead networks that were restarted.
	Replaced int
	Backend  string
}

// Result scores the run.
func (r *Run) Result(ctx context.Context) (result Result, err error) {
	result = Result{
		Summary:      r.Summary(),
		SigmaRMS:     rootMeanSquare(r.SigmaAleatoric),
		SigmaTrueRMS: math.NaN(),
		ModelRMSE:    math.NaN(),
		Replaced:     r.Model.Replaced(),
		Backend:      strings.Join(r.Model.Backends, "+"),
	}
	if result.RMSE, err = score.RMSE(r.Y, r.Mean); err != nil {
		return result, err
	}
	if result.Coverage90, err = r.Coverage(0.9); err != nil {
		return result, err
	}
	truth, err := r.Truth(ctx)
	if errors.Is(err, synth.ErrNoTruth) {
		return result, nil
	} else if err != nil {
		return result, err
	}
	result.SigmaTrueRMS = rootMeanSquare(truth.Sigma)
	result.ModelRMSE, err = score.RMSE(truth.Mean, r.Mean)
	return result, err
}

// Coverage returns the fraction of test labels inside their intervals of the given level.
func (r *Run) Coverage(level float64) (float64, error) {
	lower, upper, err := r.Interval(level)
	if err != nil {
		return 0, err
	}
	return score.IntervalCoverage(r.Y, lower, upper)
}

// Results scores each run.
func Results(ctx context.Context, runs []*Run) (results []Result, err error) {
	results = make([]Result, len(runs))
	for i, r := range runs {
		if results[i], err = r.Result(ctx); err != nil {
			return nil, fmt.Errorf("%v: %w", r.Cell, err)
		}
	}
	return results, nil
}

func rootMeanSquare(values []float64) float64 {
	return floats.Norm(values, 2) / math.Sqrt(float64(len(values)))
}
