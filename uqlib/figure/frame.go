package figure

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	tickLength vg.Length = 3

	// Margins between a panel's edges and its frame. The left margin depends on the tick labels.
	topMargin    vg.Length = 4
	rightMargin  vg.Length = 13
	bottomMargin vg.Length = 37

	// Target distances between ticks.
	xTickSpacing, yTickSpacing = 48, 34
)

var (
	axisLine = newSolidLine(foregroundColor, 0.7)
	gridLine = newSolidLine(gridColor, 0.5)
)

// A frame is the data area inside a pair of axes.
type frame struct {
	draw.Canvas
	x, y axis
}

// projectX and projectY convert a data value to a canvas coordinate.
func (f frame) projectX(x float64) vg.Length { return f.X(f.x.normalize(x)) }
func (f frame) projectY(y float64) vg.Length { return f.Y(f.y.normalize(y)) }

func (f frame) projectPoint(x, y float64) vg.Point {
	return vg.Point{X: f.projectX(x), Y: f.projectY(y)}
}

// cropCategoryRow returns the horizontal strip of the frame that belongs to the category with the given index.
func (f frame) cropCategoryRow(index int) draw.Canvas {
	row := f.Canvas
	row.Min.Y, row.Max.Y = f.projectY(float64(index)+0.5), f.projectY(float64(index)-0.5)
	return row
}

// strokeClipped draws the parts of a polyline that lie inside the frame.
func (f frame) strokeClipped(line lineStyle, points ...vg.Point) {
	line.strokePolylines(f.Canvas, f.ClipLinesXY(points)...)
}

// measureLeftMargin returns the width that the axis y takes with the given ticks.
func measureLeftMargin(y axis, ticks []tick) vg.Length {
	const minTickLabelWidth, axisLabelWidth vg.Length = 20, 15
	width := minTickLabelWidth
	for _, t := range ticks {
		width = max(width, smallText.measureWidth(t.label))
	}
	if y.label != "" {
		width += axisLabelWidth
	}
	return padding + width + 2*tickLength
}

// estimateHeaderOffset returns the approximate [Figure.headerOffset] of a panel with the vertical axis y.
func estimateHeaderOffset(y axis) vg.Length {
	const typicalTickCount = 5
	return (measureLeftMargin(y, y.computeTicks(typicalTickCount)) - rightMargin) / 2
}

// drawAxes draws the axes x and y with their grid lines at the edges of c, and returns the frame inside them.
func drawAxes(c draw.Canvas, x, y axis) frame {
	const maxTickLabelFraction = 0.4 // Of the width of c.
	yTicks := y.computeTicks(float64(c.Size().Y-bottomMargin) / yTickSpacing)
	for i, t := range yTicks {
		yTicks[i].label = smallText.truncateLabel(t.label, maxTickLabelFraction*c.Size().X)
	}
	f := frame{draw.Crop(c, measureLeftMargin(y, yTicks), -rightMargin, bottomMargin, -topMargin), x, y}
	f.Max.X, f.Max.Y = max(f.Max.X, f.Min.X+1), max(f.Max.Y, f.Min.Y+1)

	f.drawYTicks(c, yTicks)
	f.drawXTicks(c)
	axisLine.strokePolylines(c, []vg.Point{{X: f.Min.X, Y: f.Max.Y}, f.Min, {X: f.Max.X, Y: f.Min.Y}})
	f.drawAxisLabels(c)
	return f
}

func (f frame) drawYTicks(panel draw.Canvas, ticks []tick) {
	for _, t := range ticks {
		y := f.projectY(t.value)
		smallText.draw(panel, vg.Point{X: f.Min.X - 2*tickLength, Y: y}, alignRight, t.label)
		if f.y.categories == nil {
			gridLine.strokeSegment(panel, f.Min.X, y, f.Max.X, y)
			axisLine.strokeSegment(panel, f.Min.X-tickLength, y, f.Min.X, y)
		}
	}
}

// drawXTicks omits the labels that would overlap the previous label or leave the panel.
func (f frame) drawXTicks(panel draw.Canvas) {
	const labelDistance, minLabelGap vg.Length = 10, 4
	minLabelX := panel.Min.X
	for _, t := range f.x.computeTicks(float64(f.Size().X) / xTickSpacing) {
		x := f.projectX(t.value)
		gridLine.strokeSegment(panel, x, f.Min.Y, x, f.Max.Y)
		axisLine.strokeSegment(panel, x, f.Min.Y-tickLength, x, f.Min.Y)
		if halfWidth := smallText.measureWidth(t.label) / 2; x-halfWidth >= minLabelX && x+halfWidth <= panel.Max.X {
			smallText.draw(panel, vg.Point{X: x, Y: f.Min.Y - labelDistance}, alignCenter, t.label)
			minLabelX = x + halfWidth + minLabelGap
		}
	}
}

func (f frame) drawAxisLabels(panel draw.Canvas) {
	const xLabelDistance, yLabelInset, yLabelOverhang vg.Length = 24, 5, 8
	xLabel := labelText.truncateLabel(f.x.label, f.Size().X+2*rightMargin)
	labelText.draw(panel, vg.Point{X: f.Center().X, Y: f.Min.Y - xLabelDistance}, alignCenter, xLabel)
	if f.y.label != "" {
		yLabel := labelText.truncateLabel(f.y.label, f.Size().Y+2*topMargin+yLabelOverhang)
		labelText.drawRotated(panel, vg.Point{X: panel.Min.X + padding + yLabelInset, Y: f.Center().Y}, yLabel)
	}
}

// drawErrorBar draws a horizontal bar at height y, from the data value lower to upper.
// An end outside the frame becomes an arrow at the frame's edge.
func (f frame) drawErrorBar(y vg.Length, lower, upper float64, line lineStyle) {
	const capHalfHeight, arrowRadius, leftArrowInset vg.Length = 2, 2.5, 3
	var ends []vg.Point
	for _, v := range []float64{lower, upper} {
		position := f.x.normalize(v)
		end := vg.Point{X: f.X(min(max(position, 0), 1)), Y: y}
		switch {
		case position < 0:
			marker{leftTriangle, arrowRadius, line.color}.draw(f.Canvas, end.Add(vg.Point{X: leftArrowInset}))
		case position > 1:
			marker{rightTriangle, arrowRadius, line.color}.draw(f.Canvas, end)
		case lower != upper:
			line.strokeSegment(f.Canvas, end.X, y-capHalfHeight, end.X, y+capHalfHeight)
		}
		ends = append(ends, end)
	}
	line.strokePolylines(f.Canvas, ends)
}

// drawVisibleMarker draws m at height y and the data value x, unless x is outside the frame.
func (f frame) drawVisibleMarker(m marker, x float64, y vg.Length) {
	if center := (vg.Point{X: f.projectX(x), Y: y}); f.ContainsX(center.X) {
		m.draw(f.Canvas, center)
	}
}
