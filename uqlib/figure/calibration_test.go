package figure

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
)

// The values lie on the boundaries of the central 20%, 60%, 60% and 90% intervals.
func TestCalibrationOfDrawsCoverageOfCentralIntervals(t *testing.T) {
	curve := findPath(t, parsePanel(t, CalibrationOf([]float64{0.4, 0.2, 0.8, 0.95}), Axes{}), "stroke", blueHex)
	levels := floats.Span(make([]float64, 100), 0, 1)
	expected := generateValues(len(levels), func(i int) float64 {
		coveredCount, _ := slices.BinarySearch([]float64{0.2, 0.6, 0.6, 0.9}, levels[i])
		return float64(coveredCount) / 4
	})
	assertVertices(t, levels, expected, curve)
}

// With residuals of twice σ, the interval of level p covers erf(erfinv(p)/2). The area is 1/2 − (2/π)·atan(1/2).
func TestCalibrationOfOverconfidentGaussian(t *testing.T) {
	y := generateGaussianQuantiles(10_000)
	f := Calibration(y, make([]float64, len(y)), slices.Repeat([]float64{0.5}, len(y)))
	curve := findPath(t, parsePanel(t, f, Axes{}), "stroke", blueHex)
	expected := generateValues(100, func(i int) float64 { return math.Erf(math.Erfinv(float64(i)/99) / 2) })
	assertCoordinates(t, expected, curve.y)
	assert.Contains(t, parseSVG(t, f).listTexts(), "observed (area 0.204)")
}

func TestPITHistogramOfDrawsDensityAndBinomialRange(t *testing.T) {
	pit := slices.Repeat([]float64{0, 0.1, 0.5, 1}, 25)
	paths := parsePanel(t, PITHistogramOf(pit), Axes{})
	assertVertices(t,
		[]float64{0, 0, 0.2, 0.2, 0.4, 0.4, 0.6, 0.6, 0.8, 0.8, 1, 1},
		[]float64{0, 2.5, 2.5, 0, 0, 1.25, 1.25, 0, 0, 1.25, 1.25, 0},
		findPath(t, paths, "stroke", blueHex))
	// A count of Binomial(100, 0.2) has the mean 20 and the standard deviation 4.
	band := filterPaths(paths, "fill-opacity", bandOpacityText)[1]
	assertCoordinates(t, []float64{1 - 1.96*4/20, 1 + 1.96*4/20}, []float64{floats.Min(band.y), floats.Max(band.y)})
}

func TestPITHistogramUsesGaussianCDF(t *testing.T) {
	actual := PITHistogram([]float64{1, 3, -1}, []float64{1, 1, 1}, []float64{1, 2, 4})
	assert.Equal(t, PITHistogramOf([]float64{0.5, 0.841, 0.309}), actual)
}
