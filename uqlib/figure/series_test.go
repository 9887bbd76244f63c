package figure

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

func TestBandsAreDrawnBetweenTheirBounds(t *testing.T) {
	x := []float64{0, 1}
	for _, band := range []Series{
		Interval("", x, []float64{-1, 1}, []float64{3, 7}),
		Band("", x, []float64{1, 4}, []float64{1, 1.5}, 2),
	} {
		paths := parsePanel(t, Lines(Axes{}, band), Axes{})
		require.Len(t, paths, 1, "a band has no line")
		assertVertices(t, []float64{1, 0, 0, 1}, []float64{1, -1, 3, 7}, paths[0])
	}
}

func TestCurveDrawsFunction(t *testing.T) {
	curve := findPath(t, parsePanel(t, Lines(Axes{}, Curve("", -3, 3, math.Sin)), Axes{}), "stroke", blueHex)
	x := floats.Span(make([]float64, 301), -3, 3)
	assertVertices(t, x, generateValues(len(x), func(i int) float64 { return math.Sin(x[i]) }), curve)
}
