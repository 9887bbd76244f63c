package figure

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestScriptsAreOffsetFromBaseline(t *testing.T) {
	document := parseSVG(t, Lines(Axes{Title: "σ_al⁷"}, Series{Y: []float64{1}}))
	base := document.findText(t, "σ")
	assert.Less(t, document.findText(t, "al").y, base.y)
	assert.Greater(t, document.findText(t, "al").x, base.x)
	assert.Greater(t, document.findText(t, "7").y, base.y)
}

// In Liberation Sans a digit is 0.556 em wide, a space 0.278 em and an ellipsis 1 em.
func TestLongLabelsAreWrappedAndTruncated(t *testing.T) {
	style := textStyle{size: 10}
	assert.InDelta(t, 25.03, float64(style.measureWidth("12 34")), 0.01)
	assert.Equal(t, "123…", style.truncateLabel("1234567", 30))
	assert.Equal(t, []string{"12 34", "56", "7"}, style.wrapLines("12 34 56\n7", 30))
	assert.Equal(t, []string{"1", "2", "3", "456…"}, style.wrapLines("1\n2\n3\n456\n789", 28))
}
