package figure

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestPNGDecodesToRasterizedPixels(t *testing.T) {
	forEachGalleryFigure(t, func(t *testing.T, f Figure, _ []string) {
		content, err := f.PNG()
		actual := decodePNG(t, content, err).(*image.RGBA)
		width, height := f.Size()
		assert.InDelta(t, 1.5*float64(width), actual.Rect.Dx(), 2)
		assert.InDelta(t, 1.5*float64(height), actual.Rect.Dy(), 2)
		assert.True(t, bytes.Equal(f.rasterize(screenDPI).Pix, actual.Pix))
	})
}

func TestPNGHasMarkerAtSVGPosition(t *testing.T) {
	f := Lines(Axes{XMax: 10, YMax: 10}, Series{X: []float64{3}, Y: []float64{7}, Style: Points})
	center := computeCentroids(filterPaths(parseSVG(t, f).paths, "fill", blueHex))
	content, err := f.PNG()
	img := decodePNG(t, content, err)
	const pixelsPerPoint = 2
	x, y := int(pixelsPerPoint*center.x[0]), img.Bounds().Dy()-int(pixelsPerPoint*center.y[0])
	assert.Equal(t, color.RGBA{0x00, 0x72, 0xB2, 0xFF}, img.At(x, y))
	assert.Equal(t, color.RGBA{0xFF, 0xFF, 0xFF, 0xFF}, img.At(x+10, y))
}

func TestEncodeOpaquePNGRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 9)
		expected := image.NewRGBA(image.Rect(0, 0, size.Draw(t, "width"), size.Draw(t, "height")))
		expected.Pix = rapid.SliceOfN(rapid.Byte(), len(expected.Pix), len(expected.Pix)).Draw(t, "pixels")
		for pixel := range slices.Chunk(expected.Pix, 4) {
			pixel[3] = math.MaxUint8
		}
		content, err := encodeOpaquePNG(expected)
		assert.Equal(t, expected, decodePNG(t, content, err))
	})
}

func BenchmarkPNG(b *testing.B) { benchmarkGallery(b, Figure.PNG) }
