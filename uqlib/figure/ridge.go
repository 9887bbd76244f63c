package figure

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const densityOpacity = 0.35

var (
	baselineStyle = newSolidLine(unpackRGB(0xBBBBBB), 0.5)
	paperBarStyle = newSolidLine(Grey.toNRGBA(), 0.7)
)

// A ridge is the summary of one [SigmaSample] in a ridgeline plot: its density, above error bars.
type ridge struct {
	SigmaSample // Without its Values.
	color       color.NRGBA
	density     []float64 // At evenly spaced positions along the axis, with a maximum of 1.
	mean, std   float64
	// outlierCount values lie above the axis, up to maxOutlier. It is 0 if they are only the end of a tail.
	outlierCount int
	maxOutlier   float64
	lane         int // Index of the lane of its error bars, from the top.
}

// newRidge summarises s on the axis x. subsample is the sorted subsample of s.Values.
func newRidge(s SigmaSample, subsample sortedSample, x axis, c color.NRGBA) ridge {
	r := ridge{SigmaSample: s, color: c, density: estimateDensity(s.Values, subsample, x)}
	r.Values = nil
	r.mean, r.std = computeMeanStd(s.Values)
	for _, v := range s.Values {
		if v > x.max {
			r.outlierCount++
			r.maxOutlier = max(r.maxOutlier, v)
		}
	}
	if r.maxOutlier < outlierFactor*x.max && r.outlierCount < len(s.Values)/100 {
		r.outlierCount = 0
	}
	return r
}

// noiseLevel is one σ_y with its colour.
type noiseLevel struct {
	sigmaY float64
	color  color.NRGBA
}

// collectNoiseLevels returns the distinct positive σ_y of ridges.
func collectNoiseLevels(ridges []ridge) []noiseLevel {
	levels := collectDistinct(ridges, func(r ridge) noiseLevel { return noiseLevel{r.SigmaY, r.color} })
	return slices.DeleteFunc(levels, func(l noiseLevel) bool { return l.sigmaY == 0 })
}

// ridgePanel is the body of one panel of [SigmaAl]. Each row has its densities above a strip of lanes for error bars.
type ridgePanel struct {
	x, y        axis
	rows        [][]ridge
	laneHeight  vg.Length
	stripHeight vg.Length
}

// newRidgeFigures returns one figure for each of panelTitles, all with the same axes and the same number of lanes.
func newRidgeFigures(ridges []ridge, x axis, panelTitles, rowLabels []string) []Figure {
	const (
		widthInches = 5.25

		singleBarLaneHeight, doubleBarLaneHeight vg.Length = 6.5, 11.5
		stripPadding, marginHeight               vg.Length = 5, 65
		minDensityHeight, minTotalDensityHeight  vg.Length = 38, 130
	)
	laneHeight := singleBarLaneHeight
	if slices.ContainsFunc(ridges, ridge.hasPaperResult) {
		laneHeight = doubleBarLaneHeight
	}
	rowsByPanel := make([][][]ridge, len(panelTitles))
	laneCount := 0
	for i, title := range panelTitles {
		for _, label := range rowLabels {
			row := slices.DeleteFunc(slices.Clone(ridges), func(r ridge) bool { return r.Panel != title || r.Row != label })
			laneCount = max(laneCount, assignLanes(row, x))
			rowsByPanel[i] = append(rowsByPanel[i], row)
		}
	}
	stripHeight := laneHeight*vg.Length(laneCount) + stripPadding
	rowCount := vg.Length(len(rowLabels))
	height := marginHeight + rowCount*(stripHeight+max(minDensityHeight, minTotalDensityHeight/rowCount))
	figures := make([]Figure, len(panelTitles))
	for i, title := range panelTitles {
		y := newCategoryAxis("", slices.Clone(rowLabels))
		figures[i] = Figure{
			Title:        title,
			Width:        widthInches,
			Height:       float64(height / vg.Inch),
			headerOffset: estimateHeaderOffset(y),
			body:         body{ridges: &ridgePanel{x, y, rowsByPanel[i], laneHeight, stripHeight}},
		}
	}
	return figures
}

// assignLanes gives each ridge of row the first lane in which its error bars overlap no others on the axis x.
func assignLanes(row []ridge, x axis) (laneCount int) {
	const minGap = 0.02    // As a fraction of the axis.
	var laneEnds []float64 // The rightmost occupied position of each lane.
	for i := range row {
		r := &row[i]
		extent := newAxis("", false)
		extent.include(r.mean-r.std, r.mean+r.std)
		if r.hasPaperResult() {
			extent.include(r.PaperMean-r.PaperStd, r.PaperMean+r.PaperStd)
		}
		r.lane = slices.IndexFunc(laneEnds, func(end float64) bool { return end+minGap < x.normalize(extent.min) })
		if r.lane < 0 {
			r.lane = len(laneEnds)
			laneEnds = append(laneEnds, 0)
		}
		laneEnds[r.lane] = x.normalize(extent.max)
	}
	return len(laneEnds)
}

func (p *ridgePanel) draw(c draw.Canvas) {
	f := drawAxes(c, p.x, p.y)
	for _, level := range collectNoiseLevels(slices.Concat(p.rows...)) {
		x := f.projectX(level.sigmaY)
		newDashedLine(level.color, 1).strokeSegment(f.Canvas, x, f.Min.Y, x, f.Max.Y)
	}
	for i, ridges := range p.rows {
		p.drawRow(f, f.cropCategoryRow(i), ridges)
	}
}

func (p *ridgePanel) drawRow(f frame, row draw.Canvas, ridges []ridge) {
	const (
		maxStripFraction = 0.7 // Of the height of row.

		densityTopGap, firstLaneDistance, trueSigmaDistance   vg.Length = 3, 5.5, 4
		annotationSize, annotationInset, annotationLineHeight vg.Length = 8, 7, 9
	)
	baselineY := row.Min.Y + min(p.stripHeight, maxStripFraction*row.Size().Y)
	baselineStyle.strokeSegment(row, row.Min.X, baselineY, row.Max.X, baselineY)
	annotationAnchor := vg.Point{X: row.Max.X, Y: row.Max.Y - annotationInset}
	for _, r := range ridges {
		r.drawDensity(row, baselineY, row.Max.Y-baselineY-densityTopGap)
		r.drawErrorBars(f, baselineY-firstLaneDistance-p.laneHeight*vg.Length(r.lane))
		if r.outlierCount > 0 {
			annotation := fmt.Sprintf("%d more, up to %.3g →", r.outlierCount, r.maxOutlier)
			textStyle{annotationSize, r.color}.draw(row, annotationAnchor, alignRight, annotation)
			annotationAnchor.Y -= annotationLineHeight
		}
	}
	for _, r := range ridges {
		if r.hasTrueSigma() {
			center := vg.Point{X: f.projectX(r.TrueRMS), Y: baselineY + trueSigmaDistance}
			drawMarkerStack(row, center, newTrueSigmaMarkers(r.color))
		}
	}
}

// drawDensity draws the density with its peak at height above baselineY. It omits the negligible tails.
func (r ridge) drawDensity(c draw.Canvas, baselineY, height vg.Length) {
	const minVisibleDensity = 0.002
	var curve []vg.Point
	visibleCount := 0
	for i, density := range r.density {
		isVisible := density > minVisibleDensity
		if isVisible || curve != nil {
			x := c.X(float64(i) / float64(len(r.density)-1))
			curve = append(curve, vg.Point{X: x, Y: baselineY + height*vg.Length(density)})
		}
		if isVisible {
			visibleCount = len(curve)
		}
	}
	if curve = curve[:visibleCount]; visibleCount > 1 {
		base := []vg.Point{{X: curve[visibleCount-1].X, Y: baselineY}, {X: curve[0].X, Y: baselineY}}
		c.FillPolygon(withOpacity(r.color, densityOpacity), slices.Concat(curve, base))
		newSolidLine(r.color, 1).strokePolylines(c, curve)
	}
}

// drawErrorBars draws mean ± std at height y, and the paper's result below it.
func (r ridge) drawErrorBars(f frame, y vg.Length) {
	const paperBarDistance vg.Length = 5.2
	if r.hasPaperResult() {
		f.drawErrorBar(y-paperBarDistance, r.PaperMean-r.PaperStd, r.PaperMean+r.PaperStd, paperBarStyle)
		center := vg.Point{X: f.projectX(r.PaperMean), Y: y - paperBarDistance}
		drawMarkerStack(f.Canvas, center, newPaperMarkers(r.color))
	}
	f.drawErrorBar(y, r.mean-r.std, r.mean+r.std, newMeanBarStyle(r.color))
	f.drawVisibleMarker(newMeanMarker(r.color), r.mean, y)
}

func newMeanBarStyle(c color.NRGBA) lineStyle { return newSolidLine(c, 1.4) }
func newMeanMarker(c color.NRGBA) marker      { return marker{circle, 2.6, c} }

func newPaperMarkers(outline color.NRGBA) []marker {
	return []marker{{diamond, 2.5, outline}, {diamond, 1.4, backgroundColor}}
}

func newTrueSigmaMarkers(fill color.NRGBA) []marker {
	return []marker{{downTriangle, 3, foregroundColor}, {downTriangle, 1.8, fill}}
}

func newRidgeLegend(ridges []ridge) (legend []legendEntry) {
	addEntry := func(label string, s swatch) { legend = append(legend, legendEntry{label, []swatch{s}}) }
	for _, level := range collectNoiseLevels(ridges) {
		addEntry(fmt.Sprintf("σ_y = %.4g", level.sigmaY), swatch{
			areaColor: new(withOpacity(level.color, densityOpacity)),
			line:      new(newDashedLine(level.color, 1.2)),
		})
	}
	addEntry("mean ± std", swatch{
		line:    new(newMeanBarStyle(foregroundColor)),
		markers: []marker{newMeanMarker(foregroundColor)},
	})
	if slices.ContainsFunc(ridges, ridge.hasPaperResult) {
		addEntry("the paper's", swatch{line: new(paperBarStyle), markers: newPaperMarkers(foregroundColor)})
	}
	if slices.ContainsFunc(ridges, ridge.hasTrueSigma) {
		addEntry("true σ (RMS)", swatch{markers: newTrueSigmaMarkers(backgroundColor)})
	}
	return legend
}
