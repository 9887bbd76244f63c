package figure

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPointsHaveVerticalErrorBars(t *testing.T) {
	points := Series{X: []float64{2}, Y: []float64{3}, Lower: []float64{2.5}, Upper: []float64{5}, Style: Points}
	paths := parsePanel(t, Lines(Axes{}, points), Axes{})
	assertVertices(t, []float64{2, 2}, []float64{2.5, 5}, findPath(t, paths, "stroke", blueHex))
	assertVertices(t, points.X, points.Y, computeCentroids(filterPaths(paths, "fill", blueHex)))
}

func TestRepeatedLabelHasOneColorAndLegendEntry(t *testing.T) {
	y := []float64{1, 2}
	f := Lines(Axes{},
		Series{Label: "a", Y: y}, Series{Label: "b", Y: y, Color: Blue}, Series{Label: "a", Y: y}, Series{Y: y})
	var colors []string
	for _, path := range parsePanel(t, f, Axes{}) {
		colors = append(colors, path.style["stroke"])
	}
	assert.Equal(t, []string{orangeHex, blueHex, orangeHex, greenHex}, colors)
	assert.Equal(t, "Values against x, showing a; b.", f.AltText())
}

func TestBinnedPointsKeepOutlier(t *testing.T) {
	values := append(make([]float64, 10_000), 5)
	markers := parsePanel(t, Lines(Axes{}, Series{X: values, Y: values, Style: Points}), Axes{})
	assertVertices(t, []float64{0, 5}, []float64{0, 5}, computeCentroids(markers))
	assert.NotContains(t, markers[0].style, "fill-opacity", "the fullest bin is opaque")
	assert.Contains(t, markers[1].style, "fill-opacity")
}
