package figure

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestErrorBarsAreInRowsOfTheirCategories(t *testing.T) {
	f := ErrorBars(Axes{}, []Estimate{
		{Category: "top", Label: "a", Value: 2, Lower: 1.5, Upper: 4},
		{Category: "bottom", Label: "b", Value: 3},
	})
	paths := parsePanel(t, f, Axes{})
	strokes := filterPaths(paths, "stroke", blueHex)
	require.Len(t, strokes, 3, "two caps and the bar")
	assertCoordinates(t, []float64{1.5, 4}, strokes[2].x)
	centers := computeCentroids([]svgPath{findPath(t, paths, "fill", blueHex), findPath(t, paths, "fill", orangeHex)})
	assertCoordinates(t, []float64{2, 3}, centers.x)
	document := parseSVG(t, f)
	rowBoundary := (document.findText(t, "top").y + document.findText(t, "bottom").y) / 2
	assert.Greater(t, centers.y[0], rowBoundary)
	assert.Less(t, centers.y[1], rowBoundary)
}

func TestErrorBarBeyondLimitEndsInArrow(t *testing.T) {
	axes := Axes{XMax: 5}
	paths := parsePanel(t, ErrorBars(axes, []Estimate{{Value: 7, Lower: 1, Upper: 9}}), axes)
	arrow := findPath(t, paths, "fill", blueHex)
	assert.Len(t, arrow.x, 3)
	assertCoordinates(t, []float64{5}, computeCentroids([]svgPath{arrow}).x)
}

func TestStripsDrawValuesWithMeanAndStd(t *testing.T) {
	values := []float64{2, 4, 4, 4, 5, 5, 7, 9} // Mean 5, population standard deviation 2.
	paths := parsePanel(t, Strips(Axes{}, []Group{{Values: values}}), Axes{})
	assertCoordinates(t, values, computeCentroids(filterPaths(paths, "fill-opacity", "0.44706")).x)
	assertCoordinates(t, []float64{3, 7}, filterPaths(paths, "stroke", blueHex)[2].x)
	assertCoordinates(t, []float64{5}, computeCentroids(paths[len(paths)-1:]).x)
}
