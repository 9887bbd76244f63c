package score

import (
	"errors"
	"fmt"
	"math"
)

// Column is an input of a score, named for error messages.
type Column struct {
	Name     string
	Values   []float64
	Positive bool // Whether values must be above 0.
}

// Sigma returns the column of predicted standard deviations.
func Sigma(sigma []float64) Column {
	return Column{Name: "sigma", Values: sigma, Positive: true}
}

// Check returns an error unless y, mean and sigma pass [CheckColumns], with sigma above 0.
func Check(y, mean, sigma []float64) error {
	return CheckColumns(Column{Name: "y", Values: y}, Column{Name: "mean", Values: mean}, Sigma(sigma))
}

// CheckColumns returns an error unless the columns have the same number of
// rows, at least one, and hold only finite values.
func CheckColumns(first Column, rest ...Column) error {
	for _, c := range rest {
		if len(c.Values) != len(first.Values) {
			return fmt.Errorf("%s has %d rows but %s has %d: give one value of each per row",
				first.Name, len(first.Values), c.Name, len(c.Values))
		}
	}
	if len(first.Values) == 0 {
		return fmt.Errorf("%s has no rows: give at least one", first.Name)
	}
	for _, c := range append([]Column{first}, rest...) {
		for row, value := range c.Values {
			if !isFinite(value) {
				return fmt.Errorf("%s is %g in row %d: give a finite number, or exclude the row", c.Name, value, row+1)
			}
			if c.Positive && value <= 0 {
				return fmt.Errorf("%s is %g in row %d: give a number above 0, or exclude the row", c.Name, value, row+1)
			}
		}
	}
	return nil
}

// CheckPIT returns an error unless pit holds at least one value, and only probabilities.
func CheckPIT(pit []float64) error {
	if len(pit) == 0 {
		return errors.New("there are no PIT values: give at least one")
	}
	for row, probability := range pit {
		if !(probability >= 0 && probability <= 1) {
			return fmt.Errorf("the PIT value is %g in row %d: give a probability from 0 to 1", probability, row+1)
		}
	}
	return nil
}

// CheckLevel returns an error unless 0 < level < 1.
func CheckLevel(level float64) error {
	if level > 0 && level < 1 {
		return nil
	}
	return fmt.Errorf("level is %g: give a fraction between 0 and 1, such as 0.9 for 90%%", level)
}

func isFinite(value float64) bool { return math.Abs(value) <= math.MaxFloat64 }
