package score

import (
	"fmt"
	"math"
)

// Coverage returns the fraction of rows inside their central Gaussian interval of
// the given level, such as 0.9.
func Coverage(y, mean, sigma []float64, level float64) (float64, error) {
	if err := CheckLevel(level); err != nil {
		return 0, err
	}
	z, err := Standardize(y, mean, sigma)
	if err != nil {
		return 0, err
	}
	halfWidth := HalfWidth(level)
	return computeFraction(len(z), func(i int) bool { return math.Abs(z[i]) <= halfWidth }), nil
}

// IntervalCoverage returns the fraction of rows with lower ≤ y ≤ upper.
func IntervalCoverage(y, lower, upper []float64) (float64, error) {
	err := CheckColumns(Column{Name: "y", Values: y}, Column{Name: "lower", Values: lower},
		Column{Name: "upper", Values: upper})
	if err != nil {
		return 0, err
	}
	for i := range y {
		if lower[i] > upper[i] {
			return 0, fmt.Errorf("lower is %g but upper is %g in row %d: give the smaller bound first",
				lower[i], upper[i], i+1)
		}
	}
	return computeFraction(len(y), func(i int) bool { return lower[i] <= y[i] && y[i] <= upper[i] }), nil
}

func computeFraction(rowCount int, predicate func(row int) bool) float64 {
	count := 0
	for row := range rowCount {
		if predicate(row) {
			count++
		}
	}
	return float64(count) / float64(rowCount)
}
