package figure

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
)

func TestOrderedIntervalsSeparatesCoveredRows(t *testing.T) {
	f := OrderedIntervals([]float64{2, 3, 0}, []float64{1, 1, 1}, []float64{3, 1, 2})
	paths := parsePanel(t, f, Axes{})
	assertVertices(t, []float64{2, 3}, []float64{-1, 1}, computeCentroids(filterPaths(paths, "fill", blueHex)))
	assertVertices(t, []float64{1}, []float64{2}, computeCentroids(filterPaths(paths, "fill", redHex)))
	assertVertices(t, []float64{3, 2, 1, 1, 2, 3}, []float64{-4.935, -3.290, -1.645, 1.645, 3.290, 4.935},
		findPath(t, paths, "fill-opacity", bandOpacityText))
	assert.Equal(t, "Ordered intervals (66.7% covered)", f.Title)
}

func TestStandardizedErrorsOfCalibratedModelFollowGaussian(t *testing.T) {
	y := generateGaussianQuantiles(10_000)
	floats.Scale(3, y)
	f := StandardizedErrors(y, make([]float64, len(y)), slices.Repeat([]float64{3}, len(y)))
	paths := parsePanel(t, f, Axes{})
	assert.InDelta(t, 0.3989, floats.Max(findPath(t, paths, "stroke", blueHex).y), 0.005)
	assert.InDelta(t, 0.3989, floats.Max(findPath(t, paths, "stroke", blackHex).y), 0.001)
}

func TestSigmaVsErrorDrawsRowsAndBinnedRMSE(t *testing.T) {
	sigma := floats.Span(make([]float64, 10), 0.1, 1)
	y := floats.ScaleTo(make([]float64, 10), -2, sigma)
	expected := floats.Span(make([]float64, 10), 0.2, 2)
	paths := parsePanel(t, SigmaVsError(y, make([]float64, 10), sigma), Axes{})
	assertVertices(t, sigma, expected, computeCentroids(filterPaths(paths, "fill", "#56B4E9")))
	assertVertices(t, sigma, expected, findPath(t, paths, "stroke", redHex))
}

func TestSigmaVsTrueHasTrueSigmaOnX(t *testing.T) {
	f := SigmaVsTrue([]float64{1, 2}, []float64{2, 4})
	markers := filterPaths(parsePanel(t, f, Axes{}), "fill", blueHex)
	assertVertices(t, []float64{1, 2}, []float64{2, 4}, computeCentroids(markers))
	assert.Contains(t, f.Title, "RMS ratio 2.00")
}

// The row with the larger σ has the smaller error, so removing it raises the RMSE from √5 to 3.
func TestSparsificationDrawsBothOrders(t *testing.T) {
	paths := parsePanel(t, Sparsification([]float64{1, 3}, []float64{0, 0}, []float64{2, 1}), Axes{})
	for hex, expectedRMSE := range map[string]float64{blueHex: 3, blackHex: 1} {
		curve := findPath(t, paths, "stroke", hex)
		assertCoordinates(t, []float64{math.Sqrt(5), 0.5, expectedRMSE}, []float64{curve.y[0], curve.x[50], curve.y[50]})
	}
}
