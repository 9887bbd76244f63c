// Package score evaluates any model's predictions against observed values.
//
// Most functions take plain slices in the order y, mean, sigma, and read a row as the Gaussian N(mean, sigma²).
// [Evaluate] scores any [Distribution]. Errors count rows from 1.
package score

import (
	"errors"
	"math"
)

// Scores holds every score of a set of predictions. Lower is better for all but Coverage90.
// Below, e = y − mean, and σ is the predicted standard deviation.
type Scores struct {
	// RMSE is √(mean e²).
	RMSE float64 `json:"rmse"`
	// MAE is the mean of |e|.
	MAE float64 `json:"mae"`
	// NLL is the mean negative log density, ½ ln 2π + ln σ + e²/2σ² for a Gaussian. It is negative for small σ.
	NLL float64 `json:"nll"`
	// CRPS is the mean continuous ranked probability score.
	CRPS float64 `json:"crps"`
	// CheckScore is the mean pinball loss of the quantiles 0.01, 0.02, … 0.99.
	CheckScore float64 `json:"check_score"`
	// IntervalScore is the mean Winkler score of the central intervals of levels 0.01, 0.02, … 0.99.
	IntervalScore float64 `json:"interval_score"`
	// Sharpness is √(mean σ²).
	Sharpness float64 `json:"sharpness"`
	// MeanAbsCalibrationError is the mean difference between the observed and the expected coverage along the
	// [CalibrationCurve].
	MeanAbsCalibrationError float64 `json:"mean_abs_calibration_error"`
	// RMSCalibrationError is the root mean square of that difference.
	RMSCalibrationError float64 `json:"rms_calibration_error"`
	// MiscalibrationArea is the area between that curve and the diagonal.
	MiscalibrationArea float64 `json:"miscalibration_area"`
	// Coverage90 is the fraction of rows inside their central 90% interval.
	Coverage90 float64 `json:"coverage_90"`
	// ENCE is the expected normalised calibration error: the mean of |RMSE − RMS σ| / RMS σ over the bins of
	// [ErrorBySigma].
	ENCE float64 `json:"ence"`
	// AUSE is the area under the sparsification error: the mean difference between the two curves of
	// [Sparsification], divided by the RMSE.
	AUSE float64 `json:"ause"`
}

// Entry is one score with its name for display.
type Entry struct {
	Name  string
	Value float64
}

// List returns the scores in a fixed order, for tables.
func (s Scores) List() []Entry {
	var entries []Entry
	for _, field := range s.listFields() {
		entries = append(entries, Entry{field.name, *field.value})
	}
	return entries
}

type scoreField struct {
	name  string
	value *float64
}

func (s *Scores) listFields() []scoreField {
	return []scoreField{
		{"RMSE", &s.RMSE},
		{"MAE", &s.MAE},
		{"NLL", &s.NLL},
		{"CRPS", &s.CRPS},
		{"Check score", &s.CheckScore},
		{"Interval score", &s.IntervalScore},
		{"Sharpness", &s.Sharpness},
		{"Mean absolute calibration error", &s.MeanAbsCalibrationError},
		{"RMS calibration error", &s.RMSCalibrationError},
		{"Miscalibration area", &s.MiscalibrationArea},
		{"Coverage of 90% intervals", &s.Coverage90},
		{"ENCE", &s.ENCE},
		{"AUSE", &s.AUSE},
	}
}

var errOverflow = errors.New("the squares of the residuals, of sigma or of their ratio overflow a float64: " +
	"check for an outlier, or change the units")

// All returns every score of Gaussian predictions.
func All(y, mean, sigma []float64) (Scores, error) {
	e, err := Evaluate(y, mean, sigma, nil)
	if err != nil {
		return Scores{}, err
	}
	return e.Scores()
}

// RMSE returns the root mean square of y − mean.
func RMSE(y, mean []float64) (float64, error) {
	mse, err := computeMeanLoss(y, mean, func(residual float64) float64 { return residual * residual })
	return math.Sqrt(mse), err
}

// MAE returns the mean of |y − mean|.
func MAE(y, mean []float64) (float64, error) { return computeMeanLoss(y, mean, math.Abs) }

func computeMeanLoss(y, mean []float64, loss func(residual float64) float64) (float64, error) {
	if err := CheckColumns(Column{Name: "y", Values: y}, Column{Name: "mean", Values: mean}); err != nil {
		return 0, err
	}
	return averageRows(len(y), func(row int) float64 { return loss(y[row] - mean[row]) })
}

// NLL returns the mean Gaussian negative log-likelihood, including ½ ln 2π.
func NLL(y, mean, sigma []float64) (float64, error) {
	if err := Check(y, mean, sigma); err != nil {
		return 0, err
	}
	return averageRows(len(y), func(row int) float64 {
		return computeGaussianNLL((y[row]-mean[row])/sigma[row], sigma[row])
	})
}

// Sharpness returns √(mean σ²).
func Sharpness(sigma []float64) (float64, error) {
	if err := CheckColumns(Sigma(sigma)); err != nil {
		return 0, err
	}
	variance, err := averageRows(len(sigma), func(row int) float64 { return sigma[row] * sigma[row] })
	return math.Sqrt(variance), err
}

// averageRows returns the mean of term over rowCount rows.
func averageRows(rowCount int, term func(row int) float64) (float64, error) {
	var sum float64
	for row := range rowCount {
		sum += term(row)
	}
	if !isFinite(sum) {
		return 0, errOverflow
	}
	return sum / float64(rowCount), nil
}
