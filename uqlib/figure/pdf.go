package figure

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"strconv"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// PDF renders the figure as one page, with searchable text in an embedded font.
func (f Figure) PDF() ([]byte, error) {
	if err := f.Err(); err != nil {
		return nil, err
	}
	width, height := f.pageSize()
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width.Points(), Ht: height.Points()}})
	// The file does not record when it was rendered.
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.SetCatalogSort(true)
	doc.SetTitle(replaceMissingGlyphs(collapseWhitespace(f.Title)), true)
	doc.AddUTF8FontFromBytes("LiberationSans", "", bytes.Clone(liberationsansregular.TTF))
	doc.SetFont("LiberationSans", "", 10)
	doc.AddPage()
	doc.SetLineJoinStyle("round")
	page := &pdfCanvas{doc: doc, height: height.Points()}
	f.fillBackground(page)
	f.drawPage(page)
	var out bytes.Buffer
	err := doc.Output(&out)
	return out.Bytes(), err
}

// pdfCanvas is a vg.Canvas for paths of straight segments. It replaces
// vgpdf, which has no Greek letters and darkens translucent colours.
type pdfCanvas struct {
	doc        *fpdf.Fpdf
	height     float64 // fpdf measures y down from the top.
	imageCount int
}

func (c *pdfCanvas) convertPoint(p vg.Point) (x, y float64) {
	return p.X.Points(), c.height - p.Y.Points()
}

func (c *pdfCanvas) Push()                    { c.doc.TransformBegin() }
func (c *pdfCanvas) Pop()                     { c.doc.TransformEnd() }
func (c *pdfCanvas) Rotate(rad float64)       { c.doc.TransformRotate(rad*180/math.Pi, 0, c.height) }
func (c *pdfCanvas) Scale(x, y float64)       { c.doc.TransformScale(100*x, 100*y, 0, c.height) }
func (c *pdfCanvas) Translate(p vg.Point)     { c.doc.TransformTranslate(p.X.Points(), -p.Y.Points()) }
func (c *pdfCanvas) SetLineWidth(w vg.Length) { c.doc.SetLineWidth(w.Points()) }
func (c *pdfCanvas) Stroke(p vg.Path)         { c.drawPath(p, "D") }
func (c *pdfCanvas) Fill(p vg.Path)           { c.drawPath(p, "F") }

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	dashes := make([]float64, len(pattern))
	for i, d := range pattern {
		dashes[i] = d.Points()
	}
	c.doc.SetDashPattern(dashes, offset.Points())
}

func (c *pdfCanvas) SetColor(col color.Color) {
	nrgba := color.NRGBAModel.Convert(col).(color.NRGBA)
	r, g, b := int(nrgba.R), int(nrgba.G), int(nrgba.B)
	c.doc.SetFillColor(r, g, b)
	c.doc.SetDrawColor(r, g, b)
	c.doc.SetTextColor(r, g, b)
	c.doc.SetAlpha(float64(nrgba.A)/math.MaxUint8, "Normal")
}

func (c *pdfCanvas) drawPath(p vg.Path, style string) {
	for _, segment := range p {
		switch segment.Type {
		case vg.MoveComp:
			c.doc.MoveTo(c.convertPoint(segment.Pos))
		case vg.CloseComp:
			c.doc.ClosePath()
		default:
			c.doc.LineTo(c.convertPoint(segment.Pos))
		}
	}
	c.doc.DrawPath(style)
}

func (c *pdfCanvas) FillString(face font.Face, origin vg.Point, text string) {
	x, y := c.convertPoint(origin)
	c.doc.SetFontSize(face.Font.Size.Points())
	c.doc.Text(x, y, replaceMissingGlyphs(text))
}

func (c *pdfCanvas) DrawImage(r vg.Rectangle, img image.Image) {
	// Viewers interpolate images, so upscaling to about this many pixels a side keeps the pixel edges sharp.
	const targetSide = 512
	size := img.Bounds().Size()
	upscaled := image.NewRGBA(image.Rectangle{Max: size.Mul(max(1, targetSide/max(size.X, size.Y)))})
	xdraw.NearestNeighbor.Scale(upscaled, upscaled.Bounds(), img, img.Bounds(), xdraw.Src, nil)
	var encoded bytes.Buffer
	c.doc.SetError(png.Encode(&encoded, upscaled))
	c.imageCount++
	name := strconv.Itoa(c.imageCount)
	options := fpdf.ImageOptions{ImageType: "png"}
	c.doc.RegisterImageOptionsReader(name, options, &encoded)
	c.SetColor(color.Black) // An image takes the opacity of the current colour.
	x, y := c.convertPoint(vg.Point{X: r.Min.X, Y: r.Max.Y})
	c.doc.ImageOptions(name, x, y, r.Size().X.Points(), r.Size().Y.Points(), false, options, 0, "")
}
