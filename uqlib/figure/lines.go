package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg/draw"
)

// The default size of one panel, in inches.
const panelWidth, panelHeight = 5.2, 3.5

// Axes label and scale a panel. The zero value gives linear axes that fit the data.
type Axes struct {
	Title      string
	X, Y       string // Labels.
	LogX, LogY bool
	// Limits. An axis whose limits are both 0 is fitted to the data.
	XMin, XMax, YMin, YMax float64
}

// linePanel is the body of [Lines].
type linePanel struct {
	x, y   axis
	traces []trace
}

// Lines draws lines, bands, points and reference lines on one pair of axes. It copies the values of the series.
func Lines(axes Axes, series ...Series) Figure {
	if len(series) == 0 {
		return newInvalidFigure(newEmptyInputError("series"))
	}
	traces, err := newTraces(axes, series)
	if err != nil {
		return newInvalidFigure(err)
	}
	x, xErr := fitXAxis(axes, traces)
	y, yErr := fitYAxis(axes, traces)
	if err := cmp.Or(xErr, yErr); err != nil {
		return newInvalidFigure(err)
	}
	legend := newTraceLegend(traces)
	return Figure{
		Title:        axes.Title,
		Alt:          formatAltText(cmp.Or(axes.Y, "Values")+" against "+cmp.Or(axes.X, "x"), legend),
		Width:        panelWidth,
		Height:       panelHeight,
		legend:       legend,
		headerOffset: estimateHeaderOffset(y),
		body:         body{lines: &linePanel{x, y, traces}},
	}
}

// fitXAxis returns the x axis of traces. Its label counts the outliers that they exclude.
func fitXAxis(axes Axes, traces []trace) (axis, error) {
	x := newAxis(axes.X, axes.LogX)
	hasFractions := false
	outlierCount := 0
	for _, t := range traces {
		x.include(t.X...)
		hasFractions = hasFractions || slices.ContainsFunc(t.X, func(v float64) bool { return v != math.Trunc(v) })
		outlierCount += t.outlierCount
	}
	if outlierCount > 0 {
		x.label += fmt.Sprintf(" (%d outlying not shown)", outlierCount)
	}
	x.isInteger = !hasFractions && x.max > 1 && axes.XMin == axes.XMax
	err := x.applyLimits("X", axes.XMin, axes.XMax)
	return x, err
}

// fitYAxis returns the y axis of traces. It starts at 0, without padding, if histogram bars stand there.
func fitYAxis(axes Axes, traces []trace) (axis, error) {
	y := newAxis(axes.Y, axes.LogY)
	hasBars := false
	for _, t := range traces {
		y.includeVisible(t.Y...)
		y.includeVisible(t.Lower...)
		y.includeVisible(t.Upper...)
		hasBars = hasBars || t.Style == histogramBars
	}
	startsAtZero := hasBars && y.min == 0 && y.max > 0 && axes.YMin == axes.YMax
	err := y.applyLimits("Y", axes.YMin, axes.YMax)
	if startsAtZero {
		y.min = 0
	}
	return y, err
}

func (p *linePanel) draw(c draw.Canvas) {
	f := drawAxes(c, p.x, p.y)
	for _, t := range p.traces {
		t.drawArea(f)
	}
	for _, t := range p.traces {
		t.drawForeground(f)
	}
}
