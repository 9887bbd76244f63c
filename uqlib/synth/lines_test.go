package synth

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

func TestLinesLieOnPaperGrid(t *testing.T) {
	set := drawTestSplit(t, Spec{Sigma: 0.1}, 5000)
	distinctX := map[float64]bool{}
	var slopes []float64
	for i := range set.Len() {
		x := convertToFloat64(set.Input(i))
		require.InDelta(t, math.Round(x[0]*9.9), x[0]*9.9, 1e-5)
		distinctX[x[0]] = true
		slopes = append(slopes, x[1])
	}
	assert.Len(t, distinctX, 100)
	assert.InDelta(t, 0.1005, floats.Min(slopes), 0.0005)
	assert.InDelta(t, 0.3995, floats.Max(slopes), 0.0005)
}
