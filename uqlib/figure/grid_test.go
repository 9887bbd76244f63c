package figure

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

func TestGridAlignsFramesInRowMajorOrder(t *testing.T) {
	panel := Lines(Axes{}, Series{Y: []float64{1, 2}})
	document := parseSVG(t, Grid(2, panel.Titled("first\nof three"), panel, panel.Titled("third")))
	_, frames := document.findAxisLines()
	require.Len(t, frames, 3)
	assert.Equal(t, frames[0].y, frames[1].y)
	assert.Equal(t, frames[0].x, frames[2].x)
	assert.Less(t, floats.Max(frames[0].x), floats.Min(frames[1].x))
	assert.Less(t, document.findText(t, "third").y, floats.Min(frames[0].y))
}
