package preprocess

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/deepuq/deepuq/uqlib/table"
)

// maxPixelCount is the maximum number of pixels in one channel that a network sees. Larger images are downsampled.
const maxPixelCount = 64 * 64

// Image encodes a column of images. A missing pixel becomes its channel's mean.
type Image struct {
	Name string `json:"name"`
	// Shape is [channels, height, width] in the file.
	Shape []int `json:"shape"`
	// Scalers has an entry for each channel.
	Scalers []Scaler `json:"scalers"`
}

func fitImage(column *table.Column, rows []int, notes *noteList) (Image, error) {
	const (
		samplePixelCount    = 1 << 16
		minSampleImageCount = 100
	)
	m := Image{Name: column.Name, Shape: column.Shape}
	pixels, err := column.Images()
	if err != nil {
		return m, err
	}
	height, width := m.encodedSize()
	planeSize := m.Shape[1] * m.Shape[2]
	if height*width < planeSize {
		notes.addf("The images of %q are downsampled from %d×%d to %d×%d pixels.",
			m.Name, m.Shape[1], m.Shape[2], height, width)
	}
	missingCount := 0
	for _, v := range pixels {
		if !isFinite(float64(v)) {
			missingCount++
		}
	}
	if missingCount > 0 {
		notes.addf("The images of %q have %d missing pixels, which take their channel's mean.", m.Name, missingCount)
	}
	sampleIndices := sampleRows(len(rows), max(samplePixelCount/(height*width), minSampleImageCount))
	for channel := range m.Shape[0] {
		var sample []float64
		for _, index := range sampleIndices {
			sample = m.appendDownsampled(sample, pixels[(rows[index]*m.Shape[0]+channel)*planeSize:][:planeSize])
		}
		m.Scalers = append(m.Scalers, fitPixelScaler(dropMissing(sample)))
	}
	return m, nil
}

// sampleRows returns a fixed pseudorandom choice of at most maxCount distinct indices below rowCount.
func sampleRows(rowCount, maxCount int) []int {
	return rand.New(rand.NewPCG(0, 0)).Perm(rowCount)[:min(rowCount, maxCount)]
}

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func (m Image) varies() bool {
	return slices.ContainsFunc(m.Scalers, func(s Scaler) bool { return s.Knee > 0 })
}

// blockSize returns the size of the blocks of pixels that are averaged.
func (m Image) blockSize() (blockHeight, blockWidth int) {
	blockHeight, blockWidth = 1, 1
	for {
		switch height, width := ceilDiv(m.Shape[1], blockHeight), ceilDiv(m.Shape[2], blockWidth); {
		case height*width <= maxPixelCount:
			return blockHeight, blockWidth
		case height > width:
			blockHeight++
		default:
			blockWidth++
		}
	}
}

// encodedSize returns the size of an image as the networks see it.
func (m Image) encodedSize() (height, width int) {
	blockHeight, blockWidth := m.blockSize()
	return ceilDiv(m.Shape[1], blockHeight), ceilDiv(m.Shape[2], blockWidth)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// appendDownsampled appends the mean of the finite pixels in each block of one channel, or NaN if there are none.
func (m Image) appendDownsampled(means []float64, plane []float32) []float64 {
	blockHeight, blockWidth := m.blockSize()
	height, width := m.Shape[1], m.Shape[2]
	for top := 0; top < height; top += blockHeight {
		for left := 0; left < width; left += blockWidth {
			var sum, count float64
			for y := top; y < min(top+blockHeight, height); y++ {
				for _, v := range plane[y*width+left : y*width+min(left+blockWidth, width)] {
					if isFinite(float64(v)) {
						sum += float64(v)
						count++
					}
				}
			}
			means = append(means, sum/count)
		}
	}
	return means
}

// readPixels returns a column's images, downsampled and scaled.
func (m Image) readPixels(t *table.Table, column *table.Column) ([]float32, error) {
	pixels, err := column.Images()
	if err != nil {
		return nil, err
	}
	if !slices.Equal(column.Shape, m.Shape) {
		return nil, fmt.Errorf("%s: the images of %q have %v channels, rows and columns: give %v, as in the fit",
			t.Path(), column.Name, column.Shape, m.Shape)
	}
	height, width := m.encodedSize()
	planeSize := m.Shape[1] * m.Shape[2]
	scaled := make([]float32, 0, t.Len()*m.Shape[0]*height*width)
	var means []float64
	for planeIndex := range t.Len() * m.Shape[0] {
		means = m.appendDownsampled(means[:0], pixels[planeIndex*planeSize:][:planeSize])
		scaler := m.Scalers[planeIndex%m.Shape[0]]
		for _, v := range means {
			scaled = append(scaled, float32(scaler.scale(v)))
		}
	}
	return scaled, nil
}
