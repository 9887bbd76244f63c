package calibrate

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/deepuq/deepuq/uqlib/score"
)

// Scale multiplies every σ (not its variance) by one factor.
type Scale struct {
	Factor float64 `json:"factor"`
}

// FitScale returns the scale that minimises the Gaussian negative
// log-likelihood: the root mean square of (y − mean)/sigma.
func FitScale(y, mean, sigma []float64) (Scale, error) {
	z, err := score.Standardize(y, mean, sigma)
	if err != nil {
		return Scale{}, err
	}
	factor := floats.Norm(z, 2) / math.Sqrt(float64(len(z)))
	if factor == 0 {
		return Scale{}, errors.New("mean equals y in every row, which would scale sigma to 0: calibrate on held-out rows")
	}
	return Scale{Factor: factor}, nil
}

// Apply returns the scaled σ in a new slice.
func (s Scale) Apply(sigma []float64) []float64 {
	return floats.ScaleTo(make([]float64, len(sigma)), s.Factor, sigma)
}

// Interval returns the centred Gaussian intervals of the given level, such as
// 0.9. sigma is the unscaled model output.
func (s Scale) Interval(mean, sigma []float64, level float64) (lower, upper []float64, err error) {
	if err := score.CheckLevel(level); err != nil {
		return nil, nil, err
	}
	if !(s.Factor > 0) {
		return nil, nil, errInvalidFit
	}
	halfWidth := s.Factor * score.HalfWidth(level)
	return computeBounds(mean, sigma, -halfWidth, halfWidth)
}
