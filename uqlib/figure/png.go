package figure

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"

	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// Resolutions of PNG images, in dots per inch.
const screenDPI, printDPI = 144, 300

// PNG renders the figure for a screen, at 144 dpi: 1.5 times its [Figure.Size].
func (f Figure) PNG() ([]byte, error) {
	if err := f.Err(); err != nil {
		return nil, err
	}
	return encodeOpaquePNG(f.rasterize(screenDPI))
}

// renderPrintPNG renders the figure at printDPI, and optimises for file size instead of latency.
func (f Figure) renderPrintPNG() ([]byte, error) {
	if err := f.Err(); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err := png.Encode(&out, f.rasterize(printDPI))
	return out.Bytes(), err
}

// rasterize draws a valid figure on an opaque white image.
func (f Figure) rasterize(dpi int) *image.RGBA {
	c := vgimg.NewWith(vgimg.UseWH(f.pageSize()), vgimg.UseDPI(dpi))
	f.drawPage(rasterCanvas{c})
	return c.Image().(*image.RGBA)
}

// rasterCanvas overrides the two operations in which vgimg resamples, which is slow and blurs the result.
type rasterCanvas struct{ *vgimg.Canvas }

func (c rasterCanvas) FillString(face font.Face, origin vg.Point, text string) {
	c.Fill(buildTextPath(text, face.Font.Size, origin))
}

func (c rasterCanvas) DrawImage(r vg.Rectangle, source image.Image) {
	toPixels := func(l vg.Length) int { return int(l.Dots(c.DPI()) + 0.5) }
	page := c.Image()
	height := page.Bounds().Dy()
	target := image.Rect(toPixels(r.Min.X), height-toPixels(r.Max.Y), toPixels(r.Max.X), height-toPixels(r.Min.Y))
	xdraw.NearestNeighbor.Scale(page, target, source, source.Bounds(), xdraw.Src, nil)
}

// encodeOpaquePNG encodes img as 8-bit RGB, with the Up filter on every row. Package png tries all five filters on
// each row at every level that compresses, which takes longer than drawing the figure.
func encodeOpaquePNG(img *image.RGBA) ([]byte, error) {
	const (
		signature    = "\x89PNG\r\n\x1a\n"
		bitDepth     = 8
		colorTypeRGB = 2
		filterUp     = 2
	)
	width, height := img.Rect.Dx(), img.Rect.Dy()
	var compressed bytes.Buffer
	compressor, err := zlib.NewWriterLevel(&compressed, zlib.BestSpeed)
	if err != nil {
		return nil, err
	}
	scanline := make([]byte, 1+3*width)
	scanline[0] = filterUp
	previous := make([]byte, 4*width)
	for y := range height {
		row := img.Pix[y*img.Stride:][:4*width]
		subtractRGB(scanline[1:], row, previous)
		if _, err := compressor.Write(scanline); err != nil {
			return nil, err
		}
		previous = row
	}
	if err := compressor.Close(); err != nil {
		return nil, err
	}
	header := binary.BigEndian.AppendUint32(nil, uint32(width))
	header = binary.BigEndian.AppendUint32(header, uint32(height))
	header = append(header, bitDepth, colorTypeRGB, 0, 0, 0) // Default compression and filtering; no interlacing.
	out := appendPNGChunk([]byte(signature), "IHDR", header)
	out = appendPNGChunk(out, "IDAT", compressed.Bytes())
	return appendPNGChunk(out, "IEND", nil), nil
}

// subtractRGB sets the RGB pixels of difference to the RGBA pixels of row minus those of previous, modulo 256.
func subtractRGB(difference, row, previous []byte) {
	for len(difference) >= 3 && len(row) >= 4 && len(previous) >= 4 {
		difference[0] = row[0] - previous[0]
		difference[1] = row[1] - previous[1]
		difference[2] = row[2] - previous[2]
		difference = difference[3:]
		row, previous = row[4:], previous[4:]
	}
}

func appendPNGChunk(out []byte, chunkType string, payload []byte) []byte {
	out = binary.BigEndian.AppendUint32(out, uint32(len(payload)))
	start := len(out)
	out = append(append(out, chunkType...), payload...)
	return binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(out[start:]))
}
