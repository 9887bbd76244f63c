package figure

import (
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// alignment is the fraction of a label's width that lies to the left of its anchor.
type alignment float64

const alignLeft, alignCenter, alignRight alignment = 0, 0.5, 1

type textStyle struct {
	size  vg.Length
	color color.NRGBA
}

var (
	titleText = textStyle{11.5, foregroundColor}
	labelText = textStyle{10.5, foregroundColor}
	smallText = textStyle{9, foregroundColor}
)

// scriptMetrics holds the font size and the baseline offset of each script, as fractions of the label's font size.
var scriptMetrics = [...]struct{ size, offset vg.Length }{
	baseline:    {1, 0},
	subscript:   {0.74, -0.2},
	superscript: {0.74, 0.38},
}

func (t textStyle) measureWidth(label string) (width vg.Length) {
	for _, s := range parseLabel(label) {
		width += measureAdvance(s.text, t.size*scriptMetrics[s.script].size)
	}
	return width
}

// draw draws label on one line, vertically centred on anchor.
func (t textStyle) draw(c draw.Canvas, anchor vg.Point, align alignment, label string) {
	const halfCapHeight = 0.34 // As a fraction of the font size.
	cursor := anchor.Sub(vg.Point{X: vg.Length(align) * t.measureWidth(label), Y: halfCapHeight * t.size})
	c.SetColor(t.color)
	for _, s := range parseLabel(label) {
		size := t.size * scriptMetrics[s.script].size
		face := font.Face{Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Face: loadFont()}
		text := strings.TrimPrefix(s.text, " ") // SVG viewers drop a leading space.
		cursor.X += measureAdvance(s.text, size)
		origin := cursor.Add(vg.Point{X: -measureAdvance(text, size), Y: t.size * scriptMetrics[s.script].offset})
		c.FillString(face, origin, text)
	}
}

// drawRotated draws label centred on anchor, reading from bottom to top.
func (t textStyle) drawRotated(c draw.Canvas, anchor vg.Point, label string) {
	c.Push()
	c.Translate(anchor)
	c.Rotate(math.Pi / 2)
	t.draw(c, vg.Point{}, alignCenter, label)
	c.Pop()
}

// truncateLabel returns label if it is no wider than maxWidth, and otherwise a prefix of it and an ellipsis.
func (t textStyle) truncateLabel(label string, maxWidth vg.Length) string {
	const maxPrefixLength = 400 // Bounds the quadratic cost of the search.
	if t.measureWidth(label) <= maxWidth {
		return label
	}
	prefix := []rune(label)
	prefix = prefix[:min(len(prefix), maxPrefixLength)]
	for len(prefix) > 0 && t.measureWidth(string(prefix)+"…") > maxWidth {
		prefix = prefix[:len(prefix)-1]
	}
	return string(prefix) + "…"
}

// wrapLines breaks label at its newlines and at maxWidth, into at most four lines.
func (t textStyle) wrapLines(label string, maxWidth vg.Length) (lines []string) {
	const maxLineCount = 4
	for paragraph := range strings.SplitSeq(label, "\n") {
		for i, word := range strings.Fields(paragraph) {
			last := len(lines) - 1
			if len(lines) == maxLineCount || i > 0 && t.measureWidth(lines[last]+" "+word) <= maxWidth {
				lines[last] += " " + word
			} else {
				lines = append(lines, word)
			}
		}
	}
	for i := range lines {
		lines[i] = t.truncateLabel(lines[i], maxWidth)
	}
	return lines
}
