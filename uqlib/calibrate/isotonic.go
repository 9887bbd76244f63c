package calibrate

import (
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/deepuq/deepuq/uqlib/score"
)

// minKnotSpacing is the minimum distance between two values of Isotonic.Calibrated. It bounds their number: about 500
// for a million rows.
const minKnotSpacing = 0.02

// Isotonic is an increasing map from the predicted to the observed cumulative probability (Kuleshov, Fenner and
// Ermon 2018).
//
// Both probabilities are stored as probits, that is, standard Gaussian quantiles, which preserves resolution in the
// tails. The map is linear between the knots, and extrapolates with the slope from the first knot to the last.
type Isotonic struct {
	Predicted  []float64 `json:"predicted"`
	Calibrated []float64 `json:"calibrated"`
}

// FitIsotonic assigns the probability k/(n + 1) to the row with the k-th smallest (y − mean)/sigma. Tied rows get
// their mean rank.
func FitIsotonic(y, mean, sigma []float64) (Isotonic, error) {
	z, err := score.Standardize(y, mean, sigma)
	if err != nil {
		return Isotonic{}, err
	}
	slices.Sort(z)
	var iso Isotonic
	for start, end := 0, 0; start < len(z); start = end {
		for end < len(z) && z[end] == z[start] {
			end++
		}
		calibrated := Probit(float64(start+1+end) / 2 / float64(len(z)+1))
		if start == 0 || end == len(z) || calibrated >= iso.Calibrated[len(iso.Calibrated)-1]+minKnotSpacing {
			iso.addKnot(z[start], calibrated)
		}
	}
	if len(iso.Predicted) < 2 {
		return Isotonic{}, errors.New(
			"(y − mean)/sigma is the same in every row: isotonic recalibration needs rows whose residuals differ")
	}
	return iso, nil
}

func (iso *Isotonic) addKnot(predicted, calibrated float64) {
	iso.Predicted = append(iso.Predicted, predicted)
	iso.Calibrated = append(iso.Calibrated, calibrated)
}

// Forward maps a predicted probit to the calibrated one, and returns the map's slope there. iso must pass
// [Isotonic.Check].
func (iso Isotonic) Forward(predicted float64) (calibrated, slope float64) {
	return interpolate(iso.Predicted, iso.Calibrated, predicted)
}

// Inverse maps a calibrated probit to the predicted one. iso must pass [Isotonic.Check].
func (iso Isotonic) Inverse(calibrated float64) float64 {
	predicted, _ := interpolate(iso.Calibrated, iso.Predicted, calibrated)
	return predicted
}

// Probability returns the recalibrated value of a predicted cumulative probability p in [0, 1].
func (iso Isotonic) Probability(p float64) (float64, error) {
	if !(p >= 0 && p <= 1) {
		return 0, fmt.Errorf("probability is %g: give a value from 0 to 1", p)
	}
	if err := iso.Check(); err != nil {
		return 0, err
	}
	calibrated, _ := iso.Forward(Probit(p))
	return score.NormalCDF(calibrated), nil
}

// PIT returns each row's recalibrated cumulative probability at y.
func (iso Isotonic) PIT(y, mean, sigma []float64) ([]float64, error) {
	if err := iso.Check(); err != nil {
		return nil, err
	}
	pit, err := score.Standardize(y, mean, sigma)
	for i, z := range pit {
		calibrated, _ := iso.Forward(z)
		pit[i] = score.NormalCDF(calibrated)
	}
	return pit, err
}

// Interval returns the recalibrated intervals of the given level, such as 0.9, with equal probability in each tail.
// They need not be centred on the mean.
func (iso Isotonic) Interval(mean, sigma []float64, level float64) (lower, upper []float64, err error) {
	if err := score.CheckLevel(level); err != nil {
		return nil, nil, err
	}
	if err := iso.Check(); err != nil {
		return nil, nil, err
	}
	halfWidth := score.HalfWidth(level)
	return computeBounds(mean, sigma, iso.Inverse(-halfWidth), iso.Inverse(halfWidth))
}

// Check returns an error unless iso has at least two knots, in strictly ascending order.
func (iso Isotonic) Check() error {
	if len(iso.Predicted) < 2 || len(iso.Predicted) != len(iso.Calibrated) {
		return errInvalidFit
	}
	for i := 1; i < len(iso.Predicted); i++ {
		if !(iso.Predicted[i-1] < iso.Predicted[i] && iso.Calibrated[i-1] < iso.Calibrated[i]) {
			return errInvalidFit
		}
	}
	return nil
}

// interpolate evaluates at x the polyline through the ascending knots (xs, ys).
func interpolate(xs, ys []float64, x float64) (y, slope float64) {
	left, right := 0, len(xs)-1
	if i := sort.SearchFloat64s(xs, x); i > 0 && i < len(xs) {
		left, right = i-1, i
	}
	run, rise := xs[right]-xs[left], ys[right]-ys[left]
	return ys[left] + (x-xs[left])/run*rise, rise / run
}

// Probit returns the standard Gaussian quantile of a probability.
func Probit(probability float64) float64 { return score.HalfWidth(2*probability - 1) }
