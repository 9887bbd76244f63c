package synth

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// GalaxySize is the side of the paper's images, in pixels.
const GalaxySize = 32

const (
	sersicB    = 1.6783469900166605 // Solves γ(2, b) = Γ(2)/2.
	axisRatio  = 0.5
	blurSigma  = 0.7 // In pixels.
	blurRadius = 3   // In pixels.
)

// Galaxy is a Sérsic profile of index 1 and ellipticity 0.5, centred on pixel (16, 16) and blurred by a Gaussian of
// σ = 0.7 pixels.
type Galaxy struct {
	// Amplitude is the brightness of a pixel at the half-light radius, before the blur.
	Amplitude float64
	// Radius is the half-light radius along the major axis, in pixels. It must be positive.
	Radius float64
	// Angle rotates the major axis from the direction of increasing column towards that of increasing row, in radians.
	Angle float64
}

// Image returns the 32×32 clean pixels, in row-major order.
func (g Galaxy) Image() []float64 {
	image := make([]float64, GalaxySize*GalaxySize)
	newGalaxyRenderer(GalaxySize).renderImage(g, image)
	return image
}

// Flux returns the sum of the clean pixels, which is the galaxy's label.
func (g Galaxy) Flux() float64 { return floats.Sum(g.Image()) }

// Example returns the galaxy as a clean example of [Galaxies].
func (g Galaxy) Example() Example { return Example{Source: Galaxies, X: g.Image(), Y: g.Flux()} }

// galaxyRenderer renders the paper's field of view on size×size pixels. It is not safe for concurrent use.
type galaxyRenderer struct {
	size       int
	kernel     [blurRadius + 1]float64 // From the centre outwards.
	paddedRow  []float64               // One row with its reflected margins.
	transposed []float64               // The image between the two passes of the blur.
}

func newGalaxyRenderer(size int) *galaxyRenderer {
	r := &galaxyRenderer{
		size:       size,
		paddedRow:  make([]float64, size+2*blurRadius),
		transposed: make([]float64, size*size),
	}
	for i := range r.kernel {
		r.kernel[i] = math.Exp(-0.5 * float64(i*i) / (blurSigma * blurSigma))
	}
	floats.Scale(1/(2*floats.Sum(r.kernel[:])-r.kernel[0]), r.kernel[:])
	return r
}

// renderImage fills image with the blurred galaxy g.
func (r *galaxyRenderer) renderImage(g Galaxy, image []float64) {
	r.renderProfile(g, image)
	r.blurAndTranspose(r.transposed, image)
	r.blurAndTranspose(image, r.transposed)
}

// renderProfile fills image with the unblurred galaxy g. Its sum is the flux, since a blur with reflected edges
// preserves the sum.
func (r *galaxyRenderer) renderProfile(g Galaxy, image []float64) {
	size := r.size
	center := size / 2
	pixelScale := GalaxySize / float64(size)
	sin, cos := math.Sincos(g.Angle)
	peak := g.Amplitude * pixelScale * pixelScale * math.Exp(sersicB)
	decayRate := sersicB * pixelScale / g.Radius
	for row := range size {
		for column := range size {
			// The profile is point-symmetric about the centre.
			oppositeRow, oppositeColumn := 2*center-row, 2*center-column
			if oppositeRow < row && oppositeColumn < size {
				image[row*size+column] = image[oppositeRow*size+oppositeColumn]
				continue
			}
			dx, dy := float64(column-center), float64(row-center)
			major, minor := dx*cos+dy*sin, (dy*cos-dx*sin)/axisRatio
			image[row*size+column] = peak * math.Exp(-decayRate*math.Sqrt(major*major+minor*minor))
		}
	}
}

// blurAndTranspose blurs each row of src, with edges reflected as (b a | a b), into a column of dst.
func (r *galaxyRenderer) blurAndTranspose(dst, src []float64) {
	size := r.size
	padded := r.paddedRow
	k := r.kernel
	for row := range size {
		pixels := src[row*size : (row+1)*size]
		copy(padded[blurRadius:], pixels)
		for i := range blurRadius {
			padded[blurRadius-1-i], padded[blurRadius+size+i] = pixels[i], pixels[size-1-i]
		}
		for column := range size {
			w := padded[column : column+2*blurRadius+1]
			dst[column*size+row] = k[0]*w[3] + k[1]*(w[2]+w[4]) + k[2]*(w[1]+w[5]) + k[3]*(w[0]+w[6])
		}
	}
}
