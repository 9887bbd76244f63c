package figure

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	colorBarWidth  vg.Length = 8
	colorBarMargin vg.Length = 55 // The width of the colour bar with its tick labels.
)

// Image is a single-channel image.
type Image struct {
	Label  string
	Pixels []float64 // In row-major order, from the top left.
	Width  int       // Pixels in a row; 0 for a square.
	// Min and Max, unless both are 0, replace the range of Pixels in the colour scale.
	// They keep the scale constant across the frames of an animation.
	Min, Max float64
}

// imagePanel is the body of [Images].
type imagePanel struct {
	images     []*image.RGBA
	captions   []string
	tiles      draw.Tiles
	colorScale axis
}

// validate returns the width and the height of the image, or an error if it cannot be drawn.
func (im Image) validate() (size image.Point, err error) {
	pixelCount := len(im.Pixels)
	width := cmp.Or(im.Width, int(math.Sqrt(float64(pixelCount))))
	if width <= 0 || pixelCount == 0 || pixelCount%width != 0 || im.Width == 0 && width*width != pixelCount {
		return image.Point{}, fmt.Errorf("%d pixels do not fill rows of Width %d: give the row length, or 0 for a square",
			pixelCount, im.Width)
	}
	return image.Pt(width, pixelCount/width), cmp.Or(
		checkValues("the pixel", false, im.Pixels...),
		checkValues("Min", false, im.Min),
		checkValues("Max", false, im.Max),
	)
}

// Images draws images in rows of up to four, with one colour bar for all.
// To give each its own colour scale, put single images in a [Grid].
func Images(images ...Image) Figure {
	const maxColumnCount = 4
	const minTileSide, minRowWidth, colorBarInches, captionHeight = 1.9, 2.7, 0.85, 0.25 // In inches.
	if len(images) == 0 {
		return newInvalidFigure(newEmptyInputError("image"))
	}
	rowCount := divideRoundingUp(len(images), maxColumnCount)
	columnCount := divideRoundingUp(len(images), rowCount)
	p := &imagePanel{
		tiles:      draw.Tiles{Rows: rowCount, Cols: columnCount, PadX: padding, PadY: padding},
		colorScale: newAxis("", false),
	}
	for i, im := range images {
		size, err := im.validate()
		if err != nil {
			return newInvalidFigure(wrapItemError("image", im.Label, i, err))
		}
		p.images = append(p.images, image.NewRGBA(image.Rectangle{Max: size}))
		p.captions = append(p.captions, im.Label)
		if im.Min == 0 && im.Max == 0 {
			p.colorScale.include(im.Pixels...)
		} else {
			p.colorScale.include(im.Min, im.Max)
		}
	}
	p.colorScale.pad(0)
	for i, colored := range p.images {
		width := colored.Rect.Dx()
		for k, v := range images[i].Pixels {
			colored.SetRGBA(k%width, k/width, color.RGBA(interpolateViridis(p.colorScale.normalize(v))))
		}
	}
	tileSide := max(minTileSide, minRowWidth/float64(columnCount))
	return Figure{
		Alt:          "Images with a colour bar. " + strings.Join(p.captions, "; "),
		Width:        tileSide*float64(columnCount) + colorBarInches,
		Height:       (tileSide + captionHeight) * float64(rowCount),
		headerOffset: (padding - colorBarMargin) / 2,
		body:         body{images: p},
	}
}

func (p *imagePanel) draw(c draw.Canvas) {
	const captionLineHeight, captionInset, verticalInset vg.Length = 12, 4, 2
	const minPixelSize = 1e-3
	area := draw.Crop(c, padding, -colorBarMargin, padding+verticalInset, -verticalInset)
	tileWidth := p.tiles.At(area, 0, 0).Size().X
	var captionHeight vg.Length
	for _, caption := range p.captions {
		captionHeight = max(captionHeight, captionLineHeight*vg.Length(len(smallText.wrapLines(caption, tileWidth))))
	}
	// The colour bar is to the right of all the images, and spans them vertically.
	bar := c
	bar.Rectangle = vg.Rectangle{Min: vg.Point{Y: c.Max.Y}, Max: vg.Point{Y: c.Min.Y}}
	for i, colored := range p.images {
		tile := p.tiles.At(area, i%p.tiles.Cols, i/p.tiles.Cols)
		size := vg.Point{X: vg.Length(colored.Rect.Dx()), Y: vg.Length(colored.Rect.Dy())}
		size = size.Scale(max(minPixelSize, min(tileWidth/size.X, (tile.Size().Y-captionHeight)/size.Y)))
		bottomLeft := vg.Point{X: tile.Center().X - size.X/2, Y: tile.Max.Y - captionHeight - size.Y}
		topRight := bottomLeft.Add(size)
		c.DrawImage(vg.Rectangle{Min: bottomLeft, Max: topRight}, colored)
		for k, line := range smallText.wrapLines(p.captions[i], tileWidth) {
			anchor := vg.Point{X: tile.Center().X, Y: tile.Max.Y - captionInset - captionLineHeight*vg.Length(k)}
			smallText.draw(c, anchor, alignCenter, line)
		}
		bar.Min.X = max(bar.Min.X, topRight.X+padding)
		bar.Min.Y, bar.Max.Y = min(bar.Min.Y, bottomLeft.Y), max(bar.Max.Y, topRight.Y)
	}
	bar.Max.X = bar.Min.X + colorBarWidth
	drawColorBar(bar, p.colorScale)
}

// drawColorBar fills c with the colour map, and draws the ticks of scale to its right.
func drawColorBar(c draw.Canvas, scale axis) {
	const stepCount, labelGap = 256, 2
	gradient := image.NewRGBA(image.Rect(0, 0, 1, stepCount))
	for i := range stepCount {
		gradient.Set(0, i, interpolateViridis(1-float64(i)/(stepCount-1)))
	}
	c.DrawImage(c.Rectangle, gradient)
	for _, t := range scale.computeTicks(float64(c.Size().Y) / yTickSpacing) {
		y := c.Y(scale.normalize(t.value))
		axisLine.strokeSegment(c, c.Max.X, y, c.Max.X+tickLength, y)
		smallText.draw(c, vg.Point{X: c.Max.X + tickLength + labelGap, Y: y}, alignLeft, t.label)
	}
}

// Figure1 draws the paper's Figure 1: a line and a galaxy, each with output noise and with input noise.
// Their labels, such as "σ_y = 0.1", become the second lines of the panels' titles.
func Figure1(outputLine, inputLine Series, outputGalaxy, inputGalaxy Image) Figure {
	const lineWidth, galaxyWidth, height = 2.5, 2.75, 2.7 // In inches.
	newLinePanel := func(title string, s Series) Figure {
		axes := Axes{Title: title + "\n" + s.Label, X: "x", Y: "y"}
		s.Label = ""
		return Lines(axes, s).Sized(lineWidth, height)
	}
	newGalaxyPanel := func(title string, im Image) Figure {
		title += "\n" + im.Label
		im.Label = ""
		return Images(im).Titled(title).Sized(galaxyWidth, height)
	}
	return Grid(4,
		newLinePanel("(a) 0D, output noise", outputLine), newLinePanel("(b) 0D, input noise", inputLine),
		newGalaxyPanel("(c) 2D, output noise", outputGalaxy), newGalaxyPanel("(d) 2D, input noise", inputGalaxy))
}
