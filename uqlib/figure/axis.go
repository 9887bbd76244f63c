package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// An axis maps values to positions from 0 to 1.
type axis struct {
	label      string
	min, max   float64
	isLog      bool
	isInteger  bool     // Whether ticks fall on integers only.
	categories []string // Tick labels at the values 0, 1, …; nil for a numeric axis.
}

type tick struct {
	value float64
	label string
}

// newAxis returns an axis with an empty range.
func newAxis(label string, isLog bool) axis {
	return axis{label: label, isLog: isLog, min: math.Inf(1), max: math.Inf(-1)}
}

// newCategoryAxis returns a y axis that lists the categories from the top.
func newCategoryAxis(label string, categories []string) axis {
	return axis{label: label, categories: categories, min: float64(len(categories)) - 0.5, max: -0.5}
}

// include extends the range to contain values.
func (a *axis) include(values ...float64) {
	for _, v := range values {
		a.min, a.max = min(a.min, v), max(a.max, v)
	}
}

// includeVisible extends the range to contain values, except those that a log axis cannot show.
func (a *axis) includeVisible(values ...float64) {
	for _, v := range values {
		if v > 0 || !a.isLog {
			a.include(v)
		}
	}
}

// pad extends the range at each end by a fraction of its length. An empty or degenerate range gets a positive length.
func (a *axis) pad(fraction float64) {
	// A range shorter than either limit cannot be divided into distinct float64 ticks.
	const minRelativeLength, minLength = 1e-12, 1e-290
	const minMagnitude = 1e-280
	low, high := a.transform(a.min), a.transform(a.max)
	margin := fraction * (high - low)
	switch magnitude := max(math.Abs(low), math.Abs(high)); {
	case a.min > a.max:
		low, high = 0, 1
		margin = 0
	case high-low > max(minRelativeLength*magnitude, minLength):
	case a.isLog || a.isInteger || magnitude < minMagnitude:
		margin = max(1, 1e-9*magnitude)
	default:
		margin = magnitude / 10
	}
	a.min, a.max = low-margin, high+margin
	if a.isLog {
		a.min, a.max = max(math.Exp(a.min), math.SmallestNonzeroFloat64), min(math.Exp(a.max), math.MaxFloat64)
	}
}

// applyLimits sets the range to [low, high], or pads it if both are 0. name is "X" or "Y", for errors.
func (a *axis) applyLimits(name string, low, high float64) error {
	const paddingFraction = 0.04
	if low == 0 && high == 0 {
		a.pad(paddingFraction)
		return nil
	}
	if err := cmp.Or(checkValues(name+"Min", a.isLog, low), checkValues(name+"Max", a.isLog, high)); err != nil {
		return err
	}
	if low >= high {
		return fmt.Errorf("%sMin is %g and %sMax is %g: give both limits in increasing order, or neither",
			name, low, name, high)
	}
	a.min, a.max = low, high
	a.pad(0)
	return nil
}

// transform returns ln(v) on a log axis, and v on a linear one.
func (a axis) transform(v float64) float64 {
	if a.isLog {
		return math.Log(max(v, math.SmallestNonzeroFloat64))
	}
	return v
}

// normalize returns the position of v: 0 at min and 1 at max. It is clamped so that clipping stays finite.
func (a axis) normalize(v float64) float64 {
	const maxPosition = 1e6
	low := a.transform(a.min)
	return min(max((a.transform(v)-low)/(a.transform(a.max)-low), -maxPosition), maxPosition)
}

// computeTicks returns approximately targetCount ticks at round values, or one for each category.
func (a axis) computeTicks(targetCount float64) (ticks []tick) {
	const minTargetCount = 2.5
	const minLogRatio = 8 // A log axis with a smaller max/min gets linear ticks.
	targetCount = max(targetCount, minTargetCount)
	switch {
	case a.categories != nil:
		for i, category := range a.categories {
			ticks = append(ticks, tick{float64(i), category})
		}
		return ticks
	case a.isLog && a.max/a.min > minLogRatio:
		return a.computeLogTicks(targetCount)
	}
	return a.computeLinearTicks(targetCount)
}

// computeLinearTicks uses a step of 1, 2 or 5 times a power of ten.
func (a axis) computeLinearTicks(targetCount float64) (ticks []tick) {
	const maxCountRatio = 1.35 // Of the tick count to targetCount.
	const roundingTolerance = 1e-9
	targetStep := (a.max - a.min) / targetCount
	exponent := int(math.Floor(math.Log10(targetStep)))
	unit := math.Pow10(exponent)
	mantissas := []float64{1, 2, 5, 10}
	mantissa := mantissas[slices.IndexFunc(mantissas, func(m float64) bool { return maxCountRatio*m*unit >= targetStep })]
	step := unit * mantissa
	if mantissa == 10 {
		exponent++
	}
	if a.isInteger && step < 1 {
		step, exponent = 1, 0
	}
	isScientific := exponent >= 6 || exponent <= -4 && max(-a.min, a.max) < 2e-3
	for k := math.Ceil(a.min/step - roundingTolerance); k <= a.max/step+roundingTolerance; k++ {
		label := strconv.FormatFloat(k*step, 'f', max(0, -exponent), 64)
		if k == 0 {
			label = "0"
		} else if isScientific {
			label = formatScientific(k * step)
		}
		ticks = append(ticks, tick{k * step, strings.ReplaceAll(label, "-", "−")})
	}
	return ticks
}

// formatScientific formats v as in "2.5e-7", rounded to 14 digits and without trailing zeros.
func formatScientific(v float64) string {
	mantissa, exponentText, _ := strings.Cut(strconv.FormatFloat(v, 'e', 13, 64), "e")
	exponent, _ := strconv.Atoi(exponentText)
	return strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".") + "e" + strconv.Itoa(exponent)
}

// computeLogTicks uses powers of ten, and also their multiples by 2 and 5 if the axis spans few decades.
func (a axis) computeLogTicks(targetCount float64) (ticks []tick) {
	low, high := math.Log10(a.min), math.Log10(a.max)
	mantissas := []float64{1}
	if high-low < max(targetCount/2.5, 2) {
		mantissas = []float64{1, 2, 5}
	}
	decadeStride := int(math.Ceil((high - low) / (1.5 * targetCount)))
	isScientific := low < -4 || high > 5
	for exponent := int(math.Floor(low)); float64(exponent) <= high; exponent++ {
		for _, mantissa := range mantissas {
			value := mantissa * math.Pow10(exponent)
			if value < a.min || value > a.max || exponent%decadeStride != 0 {
				continue
			}
			label := strconv.FormatFloat(value, 'f', max(0, -exponent), 64)
			if isScientific {
				label = strings.TrimPrefix(strconv.Itoa(int(mantissa))+"×10", "1×") + formatSuperscript(exponent)
			}
			ticks = append(ticks, tick{value, label})
		}
	}
	return ticks
}
