package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// lineStyle is a [draw.LineStyle] without its interface field.
type lineStyle struct {
	color  color.NRGBA
	width  vg.Length
	dashes []vg.Length // Alternating lengths of dash and gap; nil for a solid line.
}

func newSolidLine(c color.NRGBA, width vg.Length) lineStyle { return lineStyle{color: c, width: width} }

func newDashedLine(c color.NRGBA, width vg.Length) lineStyle {
	return lineStyle{color: c, width: width, dashes: []vg.Length{4, 2.5}}
}

func (s lineStyle) strokePolylines(c draw.Canvas, polylines ...[]vg.Point) {
	c.StrokeLines(draw.LineStyle{Color: s.color, Width: s.width, Dashes: s.dashes}, polylines...)
}

func (s lineStyle) strokeSegment(c draw.Canvas, x0, y0, x1, y1 vg.Length) {
	s.strokePolylines(c, []vg.Point{{X: x0, Y: y0}, {X: x1, Y: y1}})
}

// decimateLine reduces a long polyline to the lowest and highest vertex of each run of vertices that is narrower than
// maxRunWidth. The result looks the same, and the cost of drawing it is bounded by the width of the frame.
func decimateLine(line []vg.Point) []vg.Point {
	const maxUndecimatedCount, maxRunWidth = 1000, 0.5
	if len(line) <= maxUndecimatedCount {
		return line
	}
	decimated := []vg.Point{line[0]}
	for start, end := 0, 0; start < len(line); start = end {
		lowest, highest := start, start
		for ; end < len(line) && math.Abs(float64(line[end].X-line[start].X)) < maxRunWidth; end++ {
			if line[end].Y < line[lowest].Y {
				lowest = end
			} else if line[end].Y > line[highest].Y {
				highest = end
			}
		}
		decimated = append(decimated, line[min(lowest, highest)])
		if lowest != highest {
			decimated = append(decimated, line[max(lowest, highest)])
		}
	}
	return append(decimated, line[len(line)-1])
}
