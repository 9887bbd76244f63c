package figure

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A grid wider than notebookWidthInches is scaled down towards that width, by a factor of at least minGridScale.
const (
	notebookWidthInches = 10.5
	minGridScale        = 0.65
)

// gridLayout is the body of a [Grid].
type gridLayout struct {
	panels                   []Figure  // In row-major order.
	columnWidths, rowHeights []float64 // In inches, before scaling.
}

// Grid lays out figures in rows of the given number of columns. Each keeps its title, and the axes of a row align.
func Grid(columns int, figures ...Figure) Figure {
	if columns < 1 || len(figures) == 0 {
		return newInvalidFigure(fmt.Errorf(
			"a grid of %d figures in %d columns is empty: give at least one of each", len(figures), columns))
	}
	columns = min(columns, len(figures))
	grid := &gridLayout{
		panels:       slices.Clone(figures),
		columnWidths: make([]float64, columns),
		rowHeights:   make([]float64, divideRoundingUp(len(figures), columns)),
	}
	var altTexts []string
	for i, panel := range figures {
		if err := panel.Err(); err != nil {
			return newInvalidFigure(wrapItemError("panel", "", i, err))
		}
		row, column := i/columns, i%columns
		grid.columnWidths[column] = max(grid.columnWidths[column], panel.Width)
		grid.rowHeights[row] = max(grid.rowHeights[row], panel.Height)
		altTexts = append(altTexts, panel.AltText())
	}
	width, height := floats.Sum(grid.columnWidths), floats.Sum(grid.rowHeights)
	scale := max(min(1, notebookWidthInches/width), minGridScale)
	return Figure{
		Alt:    strings.Join(altTexts, " "),
		Width:  width * scale,
		Height: height * (1 + scale) / 2, // Text keeps its size, so the height shrinks half as much as the width.
		body:   body{grid: grid},
	}
}

func (g *gridLayout) draw(c draw.Canvas) {
	scaleX := c.Size().X / vg.Length(floats.Sum(g.columnWidths))
	scaleY := c.Size().Y / vg.Length(floats.Sum(g.rowHeights))
	area := c
	for row, panels := range slices.Collect(slices.Chunk(g.panels, len(g.columnWidths))) {
		var headerHeight vg.Length
		for column, panel := range panels {
			headerHeight = max(headerHeight, panel.measureHeader(scaleX*vg.Length(g.columnWidths[column])))
		}
		area.Min.Y = area.Max.Y - scaleY*vg.Length(g.rowHeights[row])
		area.Max.X = c.Min.X
		for column, panel := range panels {
			area.Min.X = area.Max.X
			area.Max.X += scaleX * vg.Length(g.columnWidths[column])
			panel.draw(area, headerHeight)
		}
		area.Max.Y = area.Min.Y
	}
}

func divideRoundingUp(dividend, divisor int) int { return (dividend + divisor - 1) / divisor }
