package figure

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
)

// Eight values give seven bins.
func TestHistogramDrawsDensityOfEachBin(t *testing.T) {
	f := Histogram(Axes{}, []float64{0, 0.5, 2.5, 2.5, 2.5, 2.5, 4.5, 7})
	outline := findPath(t, parsePanel(t, f, Axes{}), "stroke", blueHex)
	expectedY := []float64{0, 2, 2, 0, 0, 4, 4, 0, 0, 1, 1, 0, 0, 1, 1, 0}
	floats.Scale(1.0/8, expectedY)
	assertVertices(t, []float64{0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7}, expectedY, outline)
}

func TestHistogramExcludesAndCountsOutliers(t *testing.T) {
	bins := Bins("", append(generateGaussianQuantiles(100_000), 1e9))
	assert.InDelta(t, 1/math.Sqrt(2*math.Pi), floats.Max(bins.Y), 0.005)
	assert.Contains(t, parseSVG(t, Lines(Axes{X: "z"}, bins)).listTexts(), "z (1 outlying not shown)")
}
