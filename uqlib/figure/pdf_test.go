package figure

import (
	"bytes"
	"image"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// convertPDF passes the PDF of f to one of Poppler's programs, and returns its output.
func convertPDF(t *testing.T, f Figure, program string, arguments ...string) []byte {
	t.Helper()
	requireProgram(t, program)
	content, err := f.PDF()
	require.NoError(t, err)
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Stdin = bytes.NewReader(content)
	output, err := command.Output()
	require.NoError(t, err)
	return output
}

func TestPDFContainsLabels(t *testing.T) {
	forEachGalleryFigure(t, func(t *testing.T, f Figure, expectedTexts []string) {
		text := string(convertPDF(t, f, "pdftotext", "-", "-"))
		for _, expected := range expectedTexts {
			assert.Contains(t, text, expected)
		}
	})
}

func TestPDFEscapesTextAndReplacesMissingGlyphs(t *testing.T) {
	f := Lines(Axes{Title: `β ν (σ) \ 😀`}, Series{Y: []float64{1}})
	assert.Contains(t, string(convertPDF(t, f, "pdftotext", "-", "-")), `β ν (σ) \ □`)
}

// Poppler is an independent rasteriser. The images are compared in blocks, since anti-aliasing differs.
func TestPDFMatchesPNG(t *testing.T) {
	const blockSide, maxMeanDifference = 12, 40
	forEachGalleryFigure(t, func(t *testing.T, f Figure, _ []string) {
		actual := decodePNG(t, convertPDF(t, f, "pdftoppm", "-png", "-r", "144", "-"), nil).(*image.RGBA)
		expected := f.rasterize(screenDPI)
		for top := 0; top+blockSide <= expected.Rect.Dy(); top += blockSide {
			for left := 0; left+blockSide <= expected.Rect.Dx(); left += blockSide {
				sum := 0
				for i := range blockSide * blockSide {
					x, y := left+i%blockSide, top+i/blockSide
					sum += int(actual.RGBAAt(x, y).G) - int(expected.RGBAAt(x, y).G)
				}
				require.InDelta(t, 0, sum, maxMeanDifference*blockSide*blockSide, "block at (%d, %d)", left, top)
			}
		}
	})
}
