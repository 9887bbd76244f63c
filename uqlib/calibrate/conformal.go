package calibrate

import (
	"math"

	"github.com/deepuq/deepuq/uqlib/score"
)

// Conformal gives split conformal intervals, mean ± q·σ, where q is the
// [OrderStatistics.Quantile] of the scores |y − mean|/σ.
type Conformal struct {
	OrderStatistics
}

// FitConformal ranks the absolute standardised residuals. The level is chosen
// later, in [Conformal.Interval].
func FitConformal(y, mean, sigma []float64) (Conformal, error) {
	scores, err := score.Standardize(y, mean, sigma)
	if err != nil {
		return Conformal{}, err
	}
	for i, z := range scores {
		scores[i] = math.Abs(z)
	}
	return Conformal{newOrderStatistics(scores)}, nil
}

// Interval returns intervals that contain a new y with probability at least level.
// If sigma was scaled for [FitConformal], it must be scaled here too.
func (c Conformal) Interval(mean, sigma []float64, level float64) (lower, upper []float64, err error) {
	q, err := c.Quantile(level)
	if err != nil {
		return nil, nil, err
	}
	return computeBounds(mean, sigma, -q, q)
}
