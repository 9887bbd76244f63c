package figure

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Style is the way a [Series] is drawn.
type Style int

// The styles.
const (
	Solid      Style = iota // A line. Lower and Upper make a band.
	Dashed                  // A dashed line. Lower and Upper make a band.
	LinePoints              // A line with markers. Lower and Upper make a band.
	Points                  // Markers only. Lower and Upper make error bars.

	histogramBars  // X holds the bin edges, and Y the height to the right of each.
	horizontalLine // A line across the frame at Y[0].
	verticalLine   // A line across the frame at X[0].
)

// Series is a line, a band or a set of points.
type Series struct {
	// Label names the series in the legend. Series with the same label have one colour and one legend entry.
	Label string
	// X and Y are the points. A nil X counts 1, 2, 3, …, as epochs do. With a nil Y, only the band is drawn.
	X, Y []float64
	// Lower and Upper, if given, bound a band or error bars.
	Lower, Upper []float64
	Style        Style
	Color        Color

	outlierCount int    // Number of values that are not drawn, for the axis label.
	errorMessage string // Set if the constructor's input was invalid.
}

// newInvalidSeries returns a series that makes its figure fail with the message of err.
func newInvalidSeries(label string, err error) Series {
	return Series{Label: label, errorMessage: err.Error()}
}

// HLine returns a dashed reference line across the axes at y.
func HLine(label string, y float64) Series {
	return Series{Label: label, Y: []float64{y}, Style: horizontalLine, Color: Black}
}

// VLine returns a dashed reference line across the axes at x.
func VLine(label string, x float64) Series {
	return Series{Label: label, X: []float64{x}, Style: verticalLine, Color: Black}
}

// Curve returns the line of f on [from, to]. It evaluates f at 301 evenly spaced values, and does not retain f.
func Curve(label string, from, to float64, f func(x float64) float64) Series {
	const sampleCount = 301
	s := Series{Label: label, X: floats.Span(make([]float64, sampleCount), from, to)}
	for _, x := range s.X {
		s.Y = append(s.Y, f(x))
	}
	return s
}

// Interval returns the band from lower to upper at each x, without a line. The bounds may be asymmetric.
func Interval(label string, x, lower, upper []float64) Series {
	return Series{Label: label, X: x, Lower: lower, Upper: upper}
}

// Band returns the [Interval] mean ± k·sigma.
func Band(label string, x, mean, sigma []float64, k float64) Series {
	if len(mean) != len(sigma) {
		return newInvalidSeries(label, fmt.Errorf(
			"mean has %d rows but sigma has %d: give one value of each per row", len(mean), len(sigma)))
	}
	lower := floats.AddScaledTo(make([]float64, len(mean)), mean, -k, sigma)
	upper := floats.AddScaledTo(make([]float64, len(mean)), mean, k, sigma)
	return Interval(label, x, lower, upper)
}

// In returns a copy of the series with the colour c.
func (s Series) In(c Color) Series {
	s.Color = c
	return s
}

func (s Series) isReferenceLine() bool { return s.Style == horizontalLine || s.Style == verticalLine }
func (s Series) hasMarkers() bool      { return s.Style == Points || s.Style == LinePoints }
func (s Series) hasBand() bool         { return s.Style != Points && len(s.Lower) > 0 }

// cloneWithDefaults returns a deep copy of the series, with a nil X replaced by 1, 2, 3, ….
func (s Series) cloneWithDefaults() Series {
	s.X, s.Y = slices.Clone(s.X), slices.Clone(s.Y)
	s.Lower, s.Upper = slices.Clone(s.Lower), slices.Clone(s.Upper)
	if s.X == nil && !s.isReferenceLine() {
		for i := range max(len(s.Y), len(s.Lower)) {
			s.X = append(s.X, float64(i+1))
		}
	}
	return s
}

// validate returns an error if the series cannot be drawn on axes.
func (s Series) validate(axes Axes) error {
	if s.errorMessage != "" {
		return errors.New(s.errorMessage)
	}
	if s.Color < Auto || s.Color > Grey || s.Style < Solid || s.Style > verticalLine {
		return fmt.Errorf("colour %d or style %d is unknown: use constants such as figure.Blue and figure.Dashed",
			s.Color, s.Style)
	}
	return cmp.Or(
		s.checkLengths(),
		checkValues("X", axes.LogX, s.X...),
		checkValues("Y", axes.LogY && s.Style != histogramBars, s.Y...),
		checkValues("Lower", false, s.Lower...), // On a log axis, a band is clipped at the bottom.
		checkValues("Upper", axes.LogY, s.Upper...),
	)
}

func (s Series) checkLengths() error {
	hasBounds := len(s.Lower)+len(s.Upper) > 0
	switch {
	case s.isReferenceLine():
	case hasBounds && (len(s.Lower) != len(s.X) || len(s.Upper) != len(s.X)):
		return fmt.Errorf("it has %d rows in X but %d in Lower and %d in Upper: give one value of each per point",
			len(s.X), len(s.Lower), len(s.Upper))
	case len(s.Y) != len(s.X) && (!hasBounds || len(s.Y) > 0):
		return fmt.Errorf("it has %d rows in X but %d in Y: give one value of each per point", len(s.X), len(s.Y))
	}
	return nil
}
