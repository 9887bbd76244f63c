// Package calibrate corrects any model's uncertainties, using its residuals on held-out rows.
//
// [FitScale] multiplies every σ by one factor. [FitIsotonic] and [FitConformalQuantiles] also correct the shape of the
// residuals' distribution. [FitConformal] and [FitCQR] give intervals whose coverage is guaranteed for new rows that
// are exchangeable with the calibration rows.
//
// Fitted values are plain structs of bounded size that encoding/json can store.
package calibrate

import (
	"errors"

	"github.com/deepuq/deepuq/uqlib/score"
)

var errInvalidFit = errors.New("the calibration is empty or invalid: fit it again")

// computeBounds returns mean + lowerZ·sigma and mean + upperZ·sigma.
func computeBounds(mean, sigma []float64, lowerZ, upperZ float64) (lower, upper []float64, err error) {
	if err := score.CheckColumns(score.Column{Name: "mean", Values: mean}, score.Sigma(sigma)); err != nil {
		return nil, nil, err
	}
	lower, upper = make([]float64, len(mean)), make([]float64, len(mean))
	for i, center := range mean {
		lower[i], upper[i] = center+lowerZ*sigma[i], center+upperZ*sigma[i]
	}
	return lower, upper, nil
}
