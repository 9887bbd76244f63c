package figure

import (
	"cmp"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
)

// Histogram draws the density of values, with overlays such as a [Curve] or a [VLine].
func Histogram(axes Axes, values []float64, overlays ...Series) Figure {
	axes.Y = cmp.Or(axes.Y, "Density")
	return Lines(axes, append([]Series{Bins("", values)}, overlays...)...)
}

// Bins returns the histogram of values as a density, so that [Lines] can overlay several.
// Extreme outliers are excluded, and counted in the axis label.
func Bins(label string, values []float64) Series {
	const maxBinCount = 80
	if len(values) == 0 {
		return newInvalidSeries(label, errors.New("the histogram has no values: give at least one"))
	}
	if err := checkValues("the value", false, values...); err != nil {
		return newInvalidSeries(label, err)
	}
	extent := newAxis("", false)
	low, high := newSortedSample(values).inlierRange()
	margin := (high - low) / 2 // The subsample may have missed the ends of the tails.
	for _, v := range values {
		if low == high || v >= low-margin && v <= high+margin {
			extent.include(v)
		}
	}
	extent.pad(0)
	binCount := min(int(2*math.Cbrt(float64(len(values))))+3, maxBinCount) // Rice's rule, plus 3.
	return newHistogramSeries(label, values, extent.min, extent.max, binCount)
}

// newHistogramSeries returns the density of values in binCount equal bins from low to high.
func newHistogramSeries(label string, values []float64, low, high float64, binCount int) Series {
	s := Series{
		Label: label,
		X:     floats.Span(make([]float64, binCount+1), low, high),
		Y:     make([]float64, binCount+1),
		Style: histogramBars,
	}
	for _, v := range values {
		if v < low || v > high {
			s.outlierCount++
			continue
		}
		s.Y[min(int((v-low)/(high-low)*float64(binCount)), binCount-1)]++
	}
	floats.Scale(float64(binCount)/(high-low)/float64(len(values)), s.Y)
	return s
}
