package testtable

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/deepuq/deepuq/uqlib/table"
)

// Blobs describes images of an elliptical exponential profile with random brightness, radius and orientation.
type Blobs struct {
	// Size is the height and width in pixels.
	Size int
	// Offsets holds the position of each profile, as a fraction of Size from the center. Without any, images are blank.
	Offsets []float64
	// Noise is the standard deviation of a pixel. The peak brightness is 1 to 3.
	Noise float64
}

// Generate returns a table with rowCount images in the column "image", and their peak brightness in "y".
func (b Blobs) Generate(t testing.TB, rowCount int, seed uint64) *table.Table {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 1))
	size := float64(b.Size)
	pixels := make([]float32, rowCount*b.Size*b.Size)
	y := make([]float32, rowCount)
	for row := range y {
		image := pixels[row*b.Size*b.Size:][:b.Size*b.Size]
		brightness := 1 + 2*random.Float64()
		y[row] = float32(brightness)
		for _, offset := range b.Offsets {
			radius := 0.08 + 0.06*random.Float64()
			sin, cos := math.Sincos(math.Pi * random.Float64())
			for k := range image {
				dy := (float64(k/b.Size)+0.5)/size - 0.5 - offset
				dx := (float64(k%b.Size)+0.5)/size - 0.5 - offset
				image[k] += float32(brightness * math.Exp(-math.Hypot(cos*dx+sin*dy, 1.5*(cos*dy-sin*dx))/radius))
			}
		}
		for k := range image {
			image[k] += float32(b.Noise * random.NormFloat64())
		}
	}
	return FromArrays(t, map[string]Array{
		"image": {[]int{rowCount, 1, b.Size, b.Size}, pixels},
		"y":     {[]int{rowCount}, y},
	})
}
