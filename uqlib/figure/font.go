package figure

import (
	"strings"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/vg"
)

// loadFont returns the only font of figures. They use package vg without package plot, which would link twelve fonts
// and parse them at start-up.
var loadFont = sync.OnceValue(func() *sfnt.Font {
	parsed, err := sfnt.Parse(liberationsansregular.TTF)
	if err != nil {
		panic("figure: the embedded font is corrupt: " + err.Error())
	}
	return parsed
})

// fallbackCharacter is drawn for a character that the font lacks.
const fallbackCharacter = '□'

// A glyph is the outline of a character at font size 1.
type glyph struct {
	character rune // The requested character, or fallbackCharacter.
	advance   vg.Length
	path      vg.Path
}

var glyphCache sync.Map // From rune to *glyph.

func loadGlyph(character rune) *glyph {
	if g, isCached := glyphCache.Load(character); isCached {
		return g.(*glyph)
	}
	const unitsPerEm = 2048 // The font's own resolution, so that no coordinate is rounded.
	var buffer sfnt.Buffer
	index, _ := loadFont().GlyphIndex(&buffer, character)
	advance, _ := loadFont().GlyphAdvance(&buffer, index, unitsPerEm, xfont.HintingNone)
	segments, err := loadFont().LoadGlyph(&buffer, index, unitsPerEm, nil)
	if index == 0 || err != nil {
		fallback := *loadGlyph(fallbackCharacter)
		fallback.advance = 1 // The width of an ideograph, which an SVG viewer may draw from another font.
		return &fallback
	}
	convertPoint := func(p fixed.Point26_6) vg.Point {
		return vg.Point{X: vg.Length(p.X) / unitsPerEm, Y: -vg.Length(p.Y) / unitsPerEm}
	}
	g := &glyph{character: character, advance: vg.Length(advance) / unitsPerEm}
	for _, segment := range segments {
		switch segment.Op {
		case sfnt.SegmentOpMoveTo:
			g.path.Move(convertPoint(segment.Args[0]))
		case sfnt.SegmentOpLineTo:
			g.path.Line(convertPoint(segment.Args[0]))
		default: // TrueType curves are quadratic.
			g.path.QuadTo(convertPoint(segment.Args[0]), convertPoint(segment.Args[1]))
		}
	}
	glyphCache.Store(character, g)
	return g
}

// measureAdvance returns the width of text at the given font size.
func measureAdvance(text string, size vg.Length) (width vg.Length) {
	for _, character := range text {
		width += size * loadGlyph(character).advance
	}
	return width
}

// buildTextPath returns the outline of text at the given font size, with its baseline starting at origin.
func buildTextPath(text string, size vg.Length, origin vg.Point) (path vg.Path) {
	for _, character := range text {
		g := loadGlyph(character)
		for _, segment := range g.path {
			segment.Pos = origin.Add(segment.Pos.Scale(size))
			if segment.Control != nil {
				segment.Control = []vg.Point{origin.Add(segment.Control[0].Scale(size))}
			}
			path = append(path, segment)
		}
		origin.X += size * g.advance
	}
	return path
}

// replaceMissingGlyphs replaces each character of text that the font lacks with fallbackCharacter.
func replaceMissingGlyphs(text string) string {
	return strings.Map(func(character rune) rune { return loadGlyph(character).character }, text)
}
