package figure

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
)

func TestDecimationKeepsExtremes(t *testing.T) {
	y := make([]float64, 100_000)
	y[33_333], y[66_666] = 4, -2
	line := findPath(t, parsePanel(t, Lines(Axes{}, Series{Y: y}), Axes{}), "stroke", blueHex)
	assert.Less(t, len(line.x), 2000)
	assertCoordinates(t, []float64{-2, 4}, []float64{floats.Min(line.y), floats.Max(line.y)})
	assert.InDelta(t, 33_334, line.x[floats.MaxIdx(line.y)], 10)
}
