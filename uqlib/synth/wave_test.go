package synth

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
)

func TestWaveInputsLieInTwoIntervals(t *testing.T) {
	x := convertToFloat64(drawTestSplit(t, Spec{Source: Wave}, 2000).X)
	assert.InDelta(t, 0, stat.Mean(x, nil), 0.2)
	for _, v := range x {
		require.InDelta(t, 2, math.Abs(v), 1)
	}
}
