package figure

import (
	"encoding/xml"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSVGContainsLabels(t *testing.T) {
	forEachGalleryFigure(t, func(t *testing.T, f Figure, expectedTexts []string) {
		assert.Subset(t, parseSVG(t, f).listTexts(), expectedTexts)
		content, err := f.SVG()
		require.NoError(t, err)
		var document struct {
			Title string `xml:"title"`
		}
		require.NoError(t, xml.Unmarshal(content, &document))
		assert.NotEmpty(t, document.Title)
		assert.Equal(t, f.AltText(), document.Title)
	})
}

func TestSVGEscapesLabels(t *testing.T) {
	const label = `</text><b>"a_b" & $\c$`
	assert.Contains(t, parseSVG(t, Lines(Axes{Title: label}, Series{Y: []float64{1}})).listTexts(), label)
}

func TestSVGTextEndsWhereItsSubscriptStarts(t *testing.T) {
	content, err := Lines(Axes{Title: "<text Mean σ_al"}, Series{Y: []float64{1}}).SVG()
	require.NoError(t, err)
	pattern := `textLength="([\d.]+)"[^>]* x="([\d.]+)"[^>]*>&lt;text Mean σ</text>\s*<text [^>]* x="([\d.]+)"[^>]*>al<`
	match := regexp.MustCompile(pattern).FindStringSubmatch(string(content))
	require.NotNil(t, match)
	var length, start, subscriptStart float64
	_, err = fmt.Sscan(strings.Join(match[1:], " "), &length, &start, &subscriptStart)
	require.NoError(t, err)
	assert.InDelta(t, subscriptStart, start+length, 0.05)
}

func BenchmarkSVG(b *testing.B) { benchmarkGallery(b, Figure.SVG) }
