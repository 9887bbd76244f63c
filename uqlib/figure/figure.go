// Package figure draws figures and tables from plain data, for notebooks and for files.
//
// Constructors return a [Figure] directly. If their input is invalid, rendering the figure returns the error.
// Figures, series and tables hold no functions or interfaces, so they can be compared and serialised by reflection.
//
// Labels are plain text with one exception: an underscore after a Greek letter starts a subscript, as in "σ_al".
// A name like "petal_length" is unchanged.
package figure

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	minSideInches, maxSideInches = 1, 40
	cssPixelsPerInch             = 96

	padding         vg.Length = 6
	titleLineHeight vg.Length = 15
	// maxHeaderFraction is the largest fraction of a figure's height that its title and legend may take.
	maxHeaderFraction = 0.7
)

// Figure is a drawing that renders as PNG, SVG or PDF: one panel, or a [Grid].
type Figure struct {
	// Title is drawn above the figure.
	Title string
	// Alt is the alternative text, for screen readers.
	Alt string
	// Width and Height are in inches. The constructors set them.
	Width, Height float64

	legend       []legendEntry
	headerOffset vg.Length // Horizontal distance from the centre of the figure to the centre of its data area.
	body         body
	errorMessage string // Set instead of body if the constructor's input was invalid.
}

// body is the content below the title and legend. It is a union: at most one field is set.
// An interface would require every serialiser to register the implementations.
type body struct {
	lines      *linePanel
	categories *categoryPanel
	images     *imagePanel
	ridges     *ridgePanel
	grid       *gridLayout
}

func (b body) draw(c draw.Canvas) {
	switch {
	case b.lines != nil:
		b.lines.draw(c)
	case b.categories != nil:
		b.categories.draw(c)
	case b.images != nil:
		b.images.draw(c)
	case b.ridges != nil:
		b.ridges.draw(c)
	case b.grid != nil:
		b.grid.draw(c)
	}
}

// newInvalidFigure returns a figure whose rendering fails with the message of err.
func newInvalidFigure(err error) Figure { return Figure{errorMessage: err.Error()} }

// newEmptyInputError returns the error of a constructor that received no item of the given kind.
func newEmptyInputError(kind string) error {
	return fmt.Errorf("there is nothing to draw: give at least one %s", kind)
}

// wrapItemError prefixes err with an item's kind and its label, or its 1-based index if the label is empty.
func wrapItemError(kind, label string, index int, err error) error {
	if label == "" {
		return fmt.Errorf("%s %d: %w", kind, index+1, err)
	}
	return fmt.Errorf("%s %q: %w", kind, label, err)
}

// Titled returns a copy of the figure with the given title.
func (f Figure) Titled(title string) Figure {
	f.Title = title
	return f
}

// Sized returns a copy of the figure with the given width and height, each from 1 to 40 inches.
func (f Figure) Sized(width, height float64) Figure {
	f.Width, f.Height = width, height
	return f
}

// Size returns the size at which to show the figure on a screen, in CSS pixels.
func (f Figure) Size() (width, height int) {
	return int(math.Round(cssPixelsPerInch * f.Width)), int(math.Round(cssPixelsPerInch * f.Height))
}

// AltText returns Title and Alt as one line.
func (f Figure) AltText() string {
	if f.Title == "" || f.Alt == "" {
		return collapseWhitespace(f.Title + f.Alt)
	}
	return collapseWhitespace(f.Title + ". " + f.Alt)
}

// Err returns the error that rendering would return for invalid input or an invalid size, or nil.
func (f Figure) Err() error {
	switch {
	case f.errorMessage != "":
		return errors.New(f.errorMessage)
	case f.body == body{}:
		return errors.New("the figure is empty: create one with a constructor such as figure.Lines")
	case !(min(f.Width, f.Height) >= minSideInches && max(f.Width, f.Height) <= maxSideInches):
		return fmt.Errorf(
			"the figure is %.3g by %.3g inches: keep each side from %d to %d, with Sized or with fewer panels and rows",
			f.Width, f.Height, minSideInches, maxSideInches)
	}
	return nil
}

// pageSize returns Width and Height in points.
func (f Figure) pageSize() (width, height vg.Length) {
	return vg.Length(f.Width) * vg.Inch, vg.Length(f.Height) * vg.Inch
}

// measureHeader returns the height of the title and the legend, when the figure is drawn at the given width.
func (f Figure) measureHeader(width vg.Length) vg.Length {
	width -= 2 * padding
	titleLineCount := len(titleText.wrapLines(f.Title, width))
	legendRowCount := len(wrapLegend(f.legend, width))
	return padding + titleLineHeight*vg.Length(titleLineCount) + legendRowHeight*vg.Length(legendRowCount)
}

// draw draws the title and the legend in the top headerHeight of c, and the body below them.
func (f Figure) draw(c draw.Canvas, headerHeight vg.Length) {
	width := c.Size().X - 2*padding
	// A header line is centred over the data area, as far as it stays inside the figure.
	centerLine := func(lineWidth vg.Length) vg.Length {
		maxOffset := (width - lineWidth) / 2
		return c.Center().X + min(max(f.headerOffset, -maxOffset), maxOffset)
	}
	y := c.Max.Y - padding
	for _, line := range titleText.wrapLines(f.Title, width) {
		anchor := vg.Point{X: centerLine(titleText.measureWidth(line)), Y: y - titleLineHeight/2 + 1}
		titleText.draw(c, anchor, alignCenter, line)
		y -= titleLineHeight
	}
	for _, row := range wrapLegend(f.legend, width) {
		rowWidth := measureLegendRow(row)
		drawLegendRow(c, vg.Point{X: centerLine(rowWidth) - rowWidth/2, Y: y - legendRowHeight/2}, row)
		y -= legendRowHeight
	}
	f.body.draw(draw.Crop(c, 0, 0, 0, -min(headerHeight, maxHeaderFraction*c.Size().Y)))
}

// drawPage draws the figure over the whole of page.
func (f Figure) drawPage(page vg.Canvas) {
	width, height := f.pageSize()
	f.draw(draw.NewCanvas(page, width, height), f.measureHeader(width))
}

// fillBackground paints page white. Vector pages are transparent initially; raster pages are already white.
func (f Figure) fillBackground(page vg.Canvas) {
	width, height := f.pageSize()
	page.SetColor(backgroundColor)
	page.Fill(vg.Rectangle{Max: vg.Point{X: width, Y: height}}.Path())
}
