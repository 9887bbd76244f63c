package figure

import (
	"image/color"
	"math"
)

// Color is a colour of Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
type Color int

// The colours. Auto takes the next one that no other series uses.
const (
	Auto Color = iota
	Blue
	Orange
	Green
	Purple
	Red
	Sky
	Black
	Grey
)

const paletteSize = int(Grey)

var (
	foregroundColor = unpackRGB(0x222222)
	backgroundColor = unpackRGB(0xFFFFFF)
	gridColor       = unpackRGB(0xE6E6E6)
)

func (c Color) toNRGBA() color.NRGBA {
	return unpackRGB([...]uint32{
		Blue: 0x0072B2, Orange: 0xE69F00, Green: 0x009E73, Purple: 0xCC79A7,
		Red: 0xD55E00, Sky: 0x56B4E9, Black: 0x222222, Grey: 0x808080,
	}[c])
}

// selectColor returns one of count distinct colours: from the palette if it is large enough, otherwise from viridis.
func selectColor(index, count int) color.NRGBA {
	const maxViridisPosition = 0.9 // Beyond it, yellow has too little contrast with the background.
	if count <= paletteSize {
		return Color(index + 1).toNRGBA()
	}
	return interpolateViridis(maxViridisPosition * float64(index) / float64(count-1))
}

// unpackRGB converts 0xRRGGBB to an opaque colour.
func unpackRGB(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: math.MaxUint8}
}

func withOpacity(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(math.MaxUint8 * opacity)
	return c
}

// interpolateViridis approximates the viridis colour map at position, which is clamped to [0, 1].
func interpolateViridis(position float64) color.NRGBA {
	stops := [...]uint32{0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C, 0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725}
	position = min(max(position, 0), 1) * float64(len(stops)-1)
	i := min(int(position), len(stops)-2)
	from, to := unpackRGB(stops[i]), unpackRGB(stops[i+1])
	blend := func(a, b uint8) uint8 {
		return uint8(math.Round(float64(a) + (position-float64(i))*(float64(b)-float64(a))))
	}
	return color.NRGBA{R: blend(from.R, to.R), G: blend(from.G, to.G), B: blend(from.B, to.B), A: math.MaxUint8}
}
