package figure

import (
	"image/color"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	legendRowHeight vg.Length = 13
	legendEntryGap  vg.Length = 11
	swatchWidth     vg.Length = 16
	swatchHeight    vg.Length = 8
	swatchLabelGap  vg.Length = 4
)

// A legendEntry is a label, preceded by the overlaid swatches of the series with that label.
type legendEntry struct {
	label    string
	swatches []swatch
}

// A swatch is a sample of one series. Each of its parts is optional.
type swatch struct {
	areaColor *color.NRGBA
	line      *lineStyle
	markers   []marker
}

func (s swatch) draw(box draw.Canvas) {
	if s.areaColor != nil {
		corners := []vg.Point{box.Min, {X: box.Max.X, Y: box.Min.Y}, box.Max, {X: box.Min.X, Y: box.Max.Y}}
		box.FillPolygon(*s.areaColor, corners)
	}
	if s.line != nil {
		s.line.strokeSegment(box, box.Min.X, box.Center().Y, box.Max.X, box.Center().Y)
	}
	drawMarkerStack(box, box.Center(), s.markers)
}

func (e legendEntry) measureWidth() vg.Length {
	return swatchWidth + swatchLabelGap + smallText.measureWidth(e.label)
}

// wrapLegend breaks entries into rows no wider than maxWidth.
func wrapLegend(entries []legendEntry, maxWidth vg.Length) (rows [][]legendEntry) {
	var rowWidth vg.Length
	for _, entry := range entries {
		entry.label = smallText.truncateLabel(entry.label, maxWidth-swatchWidth-swatchLabelGap)
		if len(rows) == 0 || rowWidth+entry.measureWidth() > maxWidth {
			rows = append(rows, nil)
			rowWidth = 0
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], entry)
		rowWidth += entry.measureWidth() + legendEntryGap
	}
	return rows
}

func measureLegendRow(row []legendEntry) vg.Length {
	width := -legendEntryGap
	for _, entry := range row {
		width += entry.measureWidth() + legendEntryGap
	}
	return width
}

// drawLegendRow draws the entries of row from left to right, starting at anchor and vertically centred on it.
func drawLegendRow(c draw.Canvas, anchor vg.Point, row []legendEntry) {
	for _, entry := range row {
		c.Min = vg.Point{X: anchor.X, Y: anchor.Y - swatchHeight/2}
		c.Max = vg.Point{X: anchor.X + swatchWidth, Y: anchor.Y + swatchHeight/2}
		for _, s := range entry.swatches {
			s.draw(c)
		}
		smallText.draw(c, vg.Point{X: c.Max.X + swatchLabelGap, Y: anchor.Y}, alignLeft, entry.label)
		anchor.X += entry.measureWidth() + legendEntryGap
	}
}

// formatAltText returns one sentence of subject and the labels of legend.
func formatAltText(subject string, legend []legendEntry) string {
	if len(legend) > 0 {
		subject += ", showing " + strings.Join(collectDistinct(legend, func(e legendEntry) string { return e.label }), "; ")
	}
	return subject + "."
}
