package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

const (
	areaOpacity = 0.28

	// Markers get smaller and more transparent as the number of points grows.
	largeMarkerRadius, mediumMarkerRadius, smallMarkerRadius       vg.Length = 2.7, 1.9, 1.4
	maxLargeMarkerCount, maxMediumMarkerCount, maxSmallMarkerCount           = 40, 400, 3000
	mediumMarkerOpacity, smallMarkerOpacity                                  = 0.8, 0.45
)

// A trace is a validated series with its colour and marker shape resolved.
type trace struct {
	Series
	color color.NRGBA
	shape shape
}

// newTraces validates and copies series. A repeated label inherits the colour and shape of its first series.
func newTraces(axes Axes, series []Series) ([]trace, error) {
	firstIndices := findFirstLabelIndices(series)
	autoColorCount := 0
	for i, s := range series {
		if firstIndices[i] == i && s.Color == Auto {
			autoColorCount++
		}
	}
	autoColors := selectAutoColors(series, autoColorCount)
	traces := make([]trace, len(series))
	shapeIndex := 0
	for i, s := range series {
		t := &traces[i]
		t.Series = s.cloneWithDefaults()
		if err := t.validate(axes); err != nil {
			return nil, wrapItemError("series", s.Label, i, err)
		}
		if first := firstIndices[i]; first < i {
			t.color, t.shape = traces[first].color, traces[first].shape
		} else {
			t.shape = seriesShapes[shapeIndex%len(seriesShapes)]
			if s.hasMarkers() {
				shapeIndex++
			}
			if s.Color == Auto {
				t.color, autoColors = autoColors[0], autoColors[1:]
			}
		}
		if s.Color != Auto {
			t.color = s.Color.toNRGBA()
		}
	}
	return traces, nil
}

// findFirstLabelIndices returns, for each series, the index of the first with its label. Empty labels are all distinct.
func findFirstLabelIndices(series []Series) []int {
	indices := make([]int, len(series))
	indexByLabel := map[string]int{}
	for i, s := range series {
		if _, isRepeated := indexByLabel[s.Label]; !isRepeated || s.Label == "" {
			indexByLabel[s.Label] = i
		}
		indices[i] = indexByLabel[s.Label]
	}
	return indices
}

// selectAutoColors returns at least count colours: those of the palette that no series uses, or else from viridis.
func selectAutoColors(series []Series, count int) (colors []color.NRGBA) {
	for c := Blue; c <= Grey; c++ {
		if !slices.ContainsFunc(series, func(s Series) bool { return s.Color == c }) {
			colors = append(colors, c.toNRGBA())
		}
	}
	if count <= len(colors) {
		return colors
	}
	colors = make([]color.NRGBA, count)
	for i := range colors {
		colors[i] = selectColor(i, max(count, paletteSize+1))
	}
	return colors
}

// newTraceLegend returns one entry for each distinct non-empty label of traces.
func newTraceLegend(traces []trace) (legend []legendEntry) {
	indexByLabel := map[string]int{}
	for _, t := range traces {
		if t.Label == "" {
			continue
		}
		index, isRepeated := indexByLabel[t.Label]
		if !isRepeated {
			index = len(legend)
			indexByLabel[t.Label] = index
			legend = append(legend, legendEntry{label: t.Label})
		}
		legend[index].swatches = append(legend[index].swatches, t.newSwatch())
	}
	return legend
}

func (t trace) newSwatch() (s swatch) {
	if t.Style == histogramBars || t.hasBand() {
		s.areaColor = new(withOpacity(t.color, areaOpacity))
	}
	if t.Style == histogramBars || t.hasBand() && len(t.Y) == 0 {
		return s
	}
	if t.Style != Points || len(t.Lower) > 0 {
		s.line = new(t.lineStyle())
	}
	if t.hasMarkers() {
		s.markers = []marker{{t.shape, largeMarkerRadius, t.color}}
	}
	return s
}

func (t trace) lineStyle() lineStyle {
	switch {
	case t.isReferenceLine():
		return newDashedLine(t.color, 1)
	case t.Style == Dashed:
		return newDashedLine(t.color, 1.3)
	}
	return newSolidLine(t.color, 1.4)
}

// projectPoints returns the canvas coordinates of each (t.X[i], y[i]).
func (t trace) projectPoints(f frame, y []float64) []vg.Point {
	points := make([]vg.Point, len(y))
	for i := range y {
		points[i] = f.projectPoint(t.X[i], y[i])
	}
	return points
}

// drawArea draws the band or the histogram bars, which lie behind the lines of all traces.
func (t trace) drawArea(f frame) {
	var outline []vg.Point
	switch {
	case t.Style == histogramBars:
		outline = append(outline, f.projectPoint(t.X[0], 0))
		for i, rightEdge := range t.X[1:] {
			outline = append(outline, f.projectPoint(t.X[i], t.Y[i]), f.projectPoint(rightEdge, t.Y[i]))
		}
		outline = append(outline, f.projectPoint(t.X[len(t.X)-1], 0))
		f.strokeClipped(newSolidLine(t.color, 0.9), outline...)
	case t.hasBand():
		outline = decimateLine(t.projectPoints(f, t.Lower))
		slices.Reverse(outline)
		outline = append(outline, decimateLine(t.projectPoints(f, t.Upper))...)
	}
	f.FillPolygon(withOpacity(t.color, areaOpacity), f.ClipPolygonXY(outline))
}

// drawForeground draws the line, the error bars and the markers.
func (t trace) drawForeground(f frame) {
	switch t.Style {
	case histogramBars:
	case horizontalLine:
		f.strokeClipped(t.lineStyle(), f.projectPoint(f.x.min, t.Y[0]), f.projectPoint(f.x.max, t.Y[0]))
	case verticalLine:
		f.strokeClipped(t.lineStyle(), f.projectPoint(t.X[0], f.y.min), f.projectPoint(t.X[0], f.y.max))
	case Points:
		for i := range t.Lower {
			f.strokeClipped(newSolidLine(t.color, 1), f.projectPoint(t.X[i], t.Lower[i]), f.projectPoint(t.X[i], t.Upper[i]))
		}
		t.drawMarkers(f, t.projectPoints(f, t.Y))
	default:
		points := t.projectPoints(f, t.Y)
		if len(points) > 1 {
			f.strokeClipped(t.lineStyle(), decimateLine(points)...)
		}
		if t.Style == LinePoints || len(points) == 1 {
			t.drawMarkers(f, points)
		}
	}
}

func (t trace) drawMarkers(f frame, points []vg.Point) {
	m := marker{t.shape, largeMarkerRadius, t.color}
	switch count := len(points); {
	case count > maxSmallMarkerCount:
		t.drawBinnedPoints(f, points)
		return
	case count > maxMediumMarkerCount:
		m = marker{t.shape, smallMarkerRadius, withOpacity(t.color, smallMarkerOpacity)}
	case count > maxLargeMarkerCount:
		m = marker{t.shape, mediumMarkerRadius, withOpacity(t.color, mediumMarkerOpacity)}
	}
	for _, p := range points {
		if f.Contains(p) {
			m.draw(f.Canvas, p)
		}
	}
}

// drawBinnedPoints draws one marker for each non-empty square bin, with an opacity that grows with its count.
// Every outlier stays visible, and the cost of drawing is bounded by the area of the frame.
func (t trace) drawBinnedPoints(f frame, points []vg.Point) {
	const binSide, minOpacity = 2, 0.25
	columnCount, rowCount := int(f.Size().X/binSide)+2, int(f.Size().Y/binSide)+2
	findBin := func(p vg.Point) int { return int((p.Y-f.Min.Y)/binSide)*columnCount + int((p.X-f.Min.X)/binSide) }
	points = slices.DeleteFunc(points, func(p vg.Point) bool { return !f.Contains(p) })
	counts := make([]float64, columnCount*rowCount)
	for _, p := range points {
		counts[findBin(p)]++
	}
	maxCount := max(slices.Max(counts), 2)
	for _, p := range points {
		if bin := findBin(p); counts[bin] > 0 {
			opacity := minOpacity + (1-minOpacity)*math.Sqrt((counts[bin]-1)/(maxCount-1))
			marker{t.shape, smallMarkerRadius, withOpacity(t.color, opacity)}.draw(f.Canvas, p)
			counts[bin] = 0
		}
	}
}
