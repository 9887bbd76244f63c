package figure

import (
	"image/color"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The ends and the middle of viridis.
var viridisLow, viridisMiddle, viridisHigh = color.RGBA{68, 1, 84, 255}, color.RGBA{33, 145, 140, 255},
	color.RGBA{253, 231, 37, 255}

// sampleQuadrants returns the colours of a 2×2 image, in row-major order.
func sampleQuadrants(t *testing.T, im Image) (colors []color.Color) {
	content, err := Images(im).PNG()
	img := decodePNG(t, content, err)
	size := img.Bounds().Size()
	for _, y := range []int{size.Y / 4, 3 * size.Y / 4} {
		colors = append(colors, img.At(size.X/5, y), img.At(3*size.X/5, y))
	}
	return colors
}

func TestImagePixelsAreRowMajorFromTopLeft(t *testing.T) {
	expected := []color.Color{viridisHigh, viridisMiddle, viridisLow, viridisLow}
	assert.Equal(t, expected, sampleQuadrants(t, Image{Pixels: []float64{4, 2, 0, 0}}))
}

func TestImageMinAndMaxSetColorScale(t *testing.T) {
	expected := []color.Color{viridisMiddle, viridisHigh, viridisLow, viridisLow}
	assert.Equal(t, expected, sampleQuadrants(t, Image{Pixels: []float64{4, 99, 0, -99}, Max: 8}))
}
