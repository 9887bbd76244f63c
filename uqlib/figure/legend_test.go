package figure

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
)

func TestLegendWrapsAboveDataArea(t *testing.T) {
	document := parseSVG(t, buildLossFigure())
	_, frames := document.findAxisLines()
	first, last := document.findText(t, "member 1"), document.findText(t, "member 10")
	assert.Less(t, last.y, first.y)
	assert.Greater(t, last.y, floats.Max(frames[0].y))
}
