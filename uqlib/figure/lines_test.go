package figure

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLinesDrawsVerticesAtDataCoordinates(t *testing.T) {
	x, y := []float64{-1, 0.5, 3}, []float64{2, -3, 5}
	paths := parsePanel(t, Lines(Axes{}, Series{X: x, Y: y, Style: LinePoints}, Series{Y: y}), Axes{})
	assertVertices(t, x, y, findPath(t, paths, "stroke", blueHex))
	assertVertices(t, x, y, computeCentroids(filterPaths(paths, "fill", blueHex)))
	assertVertices(t, []float64{1, 2, 3}, y, findPath(t, paths, "stroke", orangeHex))
}

func TestLogAxesAreLinearInLogarithm(t *testing.T) {
	axes := Axes{LogX: true, LogY: true}
	paths := parsePanel(t, Lines(axes, Series{X: []float64{1, 20, 1000}, Y: []float64{0.01, 5, 0.1}}), axes)
	assertVertices(t, []float64{0, 1.301, 3}, []float64{-2, 0.699, -1}, findPath(t, paths, "stroke", blueHex))
}

func TestLimitsClipLinesAndBoundReferenceLines(t *testing.T) {
	axes := Axes{XMin: 1, XMax: 3, YMin: -2, YMax: 8}
	line := Series{X: []float64{0, 4}, Y: []float64{0, 8}}
	paths := parsePanel(t, Lines(axes, line, HLine("", 5).In(Red), VLine("", 1.5).In(Green)), axes)
	assertVertices(t, []float64{1, 3}, []float64{2, 6}, findPath(t, paths, "stroke", blueHex))
	assertVertices(t, []float64{1, 3}, []float64{5, 5}, findPath(t, paths, "stroke", redHex))
	assertVertices(t, []float64{1.5, 1.5}, []float64{-2, 8}, findPath(t, paths, "stroke", greenHex))
	assert.Len(t, filterPaths(paths, "stroke-dasharray", "4,2.5"), 2)
}
