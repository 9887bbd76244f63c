package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A shape is a regular polygon.
type shape struct {
	vertexCount int
	rotation    float64   // Angle of the first vertex, in radians.
	radiusScale vg.Length // Makes all shapes appear equally large.
}

var (
	circle        = shape{12, 0, 1}
	square        = shape{4, math.Pi / 4, 1.25}
	diamond       = shape{4, 0, 1.3}
	upTriangle    = shape{3, math.Pi / 2, 1.4}
	downTriangle  = shape{3, -math.Pi / 2, 1.4}
	rightTriangle = shape{3, 0, 1.3}
	leftTriangle  = shape{3, math.Pi, 1.3}

	// seriesShapes distinguish series independently of their colours.
	seriesShapes = []shape{circle, square, upTriangle, diamond, downTriangle}
)

// A marker is a filled shape that represents one point.
type marker struct {
	shape  shape
	radius vg.Length
	color  color.NRGBA
}

func (m marker) draw(c draw.Canvas, center vg.Point) {
	vertices := make([]vg.Point, m.shape.vertexCount)
	for i := range vertices {
		sin, cos := math.Sincos(m.shape.rotation + 2*math.Pi*float64(i)/float64(m.shape.vertexCount))
		vertices[i] = center.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(m.radius * m.shape.radiusScale))
	}
	c.FillPolygon(m.color, vertices)
}

// drawMarkerStack draws concentric markers, the first at the back.
func drawMarkerStack(c draw.Canvas, center vg.Point, markers []marker) {
	for _, m := range markers {
		m.draw(c, center)
	}
}
