package calibrate

import "github.com/deepuq/deepuq/uqlib/score"

// CQR is conformalised quantile regression (Romano, Patterson and Candès, 2019).
// It moves a model's lower and upper quantiles outward by the [OrderStatistics.Quantile]
// of the scores max(lower − y, y − upper), or inward if that is negative.
type CQR struct {
	OrderStatistics
}

// FitCQR ranks how far each y lies outside its predicted quantiles. Quantiles
// that cross are allowed, because quantile regression produces them.
func FitCQR(y, lower, upper []float64) (CQR, error) {
	if err := score.CheckColumns(score.Column{Name: "y", Values: y}, newBoundColumns(lower, upper)...); err != nil {
		return CQR{}, err
	}
	scores := make([]float64, len(y))
	for i, label := range y {
		scores[i] = max(lower[i]-label, label-upper[i])
	}
	return CQR{newOrderStatistics(scores)}, nil
}

// Interval returns intervals that contain a new y with probability at least level.
// Bounds that would cross meet at their midpoint.
func (c CQR) Interval(lower, upper []float64, level float64) (conformalLower, conformalUpper []float64, err error) {
	q, err := c.Quantile(level)
	if err != nil {
		return nil, nil, err
	}
	columns := newBoundColumns(lower, upper)
	if err := score.CheckColumns(columns[0], columns[1]); err != nil {
		return nil, nil, err
	}
	conformalLower, conformalUpper = make([]float64, len(lower)), make([]float64, len(lower))
	for i := range lower {
		midpoint := lower[i]/2 + upper[i]/2
		conformalLower[i], conformalUpper[i] = min(lower[i]-q, midpoint), max(upper[i]+q, midpoint)
	}
	return conformalLower, conformalUpper, nil
}

func newBoundColumns(lower, upper []float64) []score.Column {
	return []score.Column{{Name: "lower", Values: lower}, {Name: "upper", Values: upper}}
}
