package figure

import (
	"fmt"
	"html"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// SVG renders the figure with its labels as editable text.
func (f Figure) SVG() ([]byte, error) {
	if err := f.Err(); err != nil {
		return nil, err
	}
	c := &svgCanvas{Canvas: vgsvg.New(f.pageSize())}
	f.fillBackground(c)
	f.drawPage(c)
	var out strings.Builder
	if _, err := c.WriteTo(&out); err != nil {
		return nil, err
	}
	// vgsvg has no options for these attributes. Labels cannot match the patterns, since their quotes are escaped.
	return []byte(strings.NewReplacer(
		`/xlink">`, `/xlink" role="img">`+"\n<title>"+html.EscapeString(f.AltText())+"</title>",
		`"font-family:Liberation Sans`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif`,
		`xlink:href="data:image/jpg`,
		`preserveAspectRatio="none" style="image-rendering:pixelated" xlink:href="data:image/png`,
		`<g transform="scale(1, -1) `, `<g stroke-linejoin="round" transform="scale(1, -1) `,
	).Replace(c.addTextLengths(out.String()))), nil
}

// svgCanvas records the width of each text element that it draws.
type svgCanvas struct {
	*vgsvg.Canvas
	textWidths []vg.Length
}

func (c *svgCanvas) FillString(face font.Face, origin vg.Point, text string) {
	// SVG viewers collapse runs of spaces, and drop those at the ends.
	words := strings.FieldsFunc(text, func(character rune) bool { return character == ' ' })
	c.textWidths = append(c.textWidths, measureAdvance(strings.Join(words, " "), face.Font.Size))
	c.Canvas.FillString(face, origin, text)
}

// addTextLengths fixes the width of each text element in document, so that a wider fallback font does not overlap the
// adjacent subscript or label.
func (c *svgCanvas) addTextLengths(document string) string {
	const tagStart = "<text "
	parts := strings.Split(document, tagStart)
	for i, width := range c.textWidths {
		parts[i+1] = fmt.Sprintf(`textLength="%.2f" lengthAdjust="spacingAndGlyphs" %s`, width.Points(), parts[i+1])
	}
	return strings.Join(parts, tagStart)
}
