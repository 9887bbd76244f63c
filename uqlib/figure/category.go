package figure

import (
	"cmp"
	"errors"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Estimate is a value with its error bar, for [ErrorBars].
type Estimate struct {
	Category string // Selects the row.
	Label    string // Selects the colour and marker within the row; may be empty.
	Value    float64
	// Lower and Upper are the ends of the bar. If both are 0, no bar is drawn.
	Lower, Upper float64

	samples []float64 // The values of the [Group] that the estimate summarises, if any.
}

// Group is a set of values, such as one for each seed, for [Strips].
type Group struct {
	Category string // Selects the row.
	Label    string // Selects the colour and marker within the row; may be empty.
	Values   []float64
}

// categoryPanel is the body of [ErrorBars]. The row of each category has one lane for each label.
type categoryPanel struct {
	x, y       axis
	estimates  []Estimate
	lanes      []trace // The label, colour and shape of each lane, from the top.
	references []trace
}

// Strips draws each group's values as dots in the row of its category, behind their mean ± standard deviation.
// Values run along x, and references must come from [VLine].
func Strips(axes Axes, groups []Group, references ...Series) Figure {
	estimates := make([]Estimate, len(groups))
	for i, g := range groups {
		err := checkValues("the value", axes.LogX, g.Values...)
		if len(g.Values) == 0 {
			err = errors.New("it has no values: give at least one, or omit the group")
		}
		if err != nil {
			return newInvalidFigure(wrapItemError("group", g.Category, i, err))
		}
		mean, std := computeMeanStd(g.Values)
		estimates[i] = Estimate{g.Category, g.Label, mean, mean - std, mean + std, slices.Clone(g.Values)}
	}
	return ErrorBars(axes, estimates, references...)
}

// ErrorBars draws each estimate in the row of its category. Values run along x, so that long category names fit,
// and references must come from [VLine].
func ErrorBars(axes Axes, estimates []Estimate, references ...Series) Figure {
	// In inches.
	const width, minHeight, marginHeight, rowGapHeight, laneHeight = 6, 2.2, 1.1, 0.11, 0.12
	panel, err := newCategoryPanel(axes, estimates, references)
	if err != nil {
		return newInvalidFigure(err)
	}
	legend := newTraceLegend(slices.Concat(panel.lanes, panel.references))
	rowHeight := rowGapHeight + laneHeight*float64(len(panel.lanes))
	return Figure{
		Title:        axes.Title,
		Alt:          formatAltText(cmp.Or(axes.X, "Values")+" by category", legend),
		Width:        width,
		Height:       max(minHeight, marginHeight+float64(len(panel.y.categories))*rowHeight),
		legend:       legend,
		headerOffset: estimateHeaderOffset(panel.y),
		body:         body{categories: panel},
	}
}

func newCategoryPanel(axes Axes, estimates []Estimate, references []Series) (*categoryPanel, error) {
	if len(estimates) == 0 {
		return nil, newEmptyInputError("value")
	}
	if slices.ContainsFunc(references, func(s Series) bool { return s.Style != verticalLine }) {
		return nil, errors.New("values by category run along x: create each reference with figure.VLine")
	}
	var lanes []Series
	for _, label := range collectDistinct(estimates, func(e Estimate) string { return e.Label }) {
		lanes = append(lanes, Series{Label: label, Style: Points})
	}
	traces, err := newTraces(axes, slices.Concat(lanes, references))
	if err != nil {
		return nil, err
	}
	p := &categoryPanel{
		x:          newAxis(axes.X, axes.LogX),
		y:          newCategoryAxis(axes.Y, collectDistinct(estimates, func(e Estimate) string { return e.Category })),
		lanes:      slices.Clone(traces[:len(lanes)]),
		references: slices.Clone(traces[len(lanes):]),
	}
	for _, reference := range references {
		p.x.include(reference.X...)
	}
	for i, e := range estimates {
		if e.Lower == 0 && e.Upper == 0 {
			e.Lower, e.Upper = e.Value, e.Value
		}
		if err := e.validate(axes.LogX); err != nil {
			return nil, wrapItemError("estimate", e.Category, i, err)
		}
		p.x.includeVisible(e.Lower, e.Value, e.Upper)
		p.x.include(e.samples...)
		p.estimates = append(p.estimates, e)
	}
	return p, p.x.applyLimits("X", axes.XMin, axes.XMax)
}

func (e Estimate) validate(isLog bool) error {
	return cmp.Or(
		checkValues("Value", isLog, e.Value),
		checkValues("Lower", false, e.Lower), // On a log axis, the bar ends in an arrow.
		checkValues("Upper", isLog, e.Upper),
	)
}

func (p *categoryPanel) draw(c draw.Canvas) {
	f := drawAxes(c, p.x, p.y)
	for i, category := range p.y.categories {
		row := f.cropCategoryRow(i)
		gridLine.strokeSegment(row, row.Min.X, row.Max.Y, row.Max.X, row.Max.Y)
		laneHeight := row.Size().Y / vg.Length(len(p.lanes)+1)
		for _, e := range p.estimates {
			if e.Category == category {
				lane := slices.IndexFunc(p.lanes, func(t trace) bool { return t.Label == e.Label })
				e.draw(f, row.Max.Y-laneHeight*vg.Length(lane+1), laneHeight, p.lanes[lane])
			}
		}
	}
	for _, reference := range p.references {
		reference.drawForeground(f)
	}
}

// draw draws the estimate at height y, in the colour and shape of lane. Its samples are jittered within laneHeight.
func (e Estimate) draw(f frame, y, laneHeight vg.Length, lane trace) {
	const jitterFraction = 0.8
	sampleMarker := marker{circle, 1.6, withOpacity(lane.color, smallMarkerOpacity)}
	for i, v := range e.samples {
		jitter := jitterFraction * laneHeight * vg.Length(computeQuasiRandom(i)-0.5)
		if center := (vg.Point{X: f.projectX(v), Y: y + jitter}); f.Contains(center) {
			sampleMarker.draw(f.Canvas, center)
		}
	}
	f.drawErrorBar(y, e.Lower, e.Upper, newSolidLine(lane.color, 1.2))
	f.drawVisibleMarker(marker{lane.shape, 2.9, lane.color}, e.Value, y)
}
