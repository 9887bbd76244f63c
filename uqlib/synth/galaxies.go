package synth

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// Galaxies is the paper's 2D data, named "2d". The input is the [1, 32, 32] image of a [Galaxy] with amplitude
// uniform in [0, 0.01], radius in [1, 10] and angle in [−1.5, 1.5], and the label is its flux. Labels are
// selected to be uniform in [0, 2). The default sizes are 4,500, 500 and 500.
//
// Its eight symmetries are the rotations and reflections of a square about pixel (16, 16). Each preserves the label
// exactly and the distribution approximately: the blur differs slightly at opposite edges, and the last four, which
// transpose the image, map 5% of the galaxies to angles within 0.07 of the vertical, which are never drawn.
var Galaxies Source = galaxies{GalaxySize}

const (
	maxAmplitude         = 0.01
	minRadius, maxRadius = 1.0, 10.0
	maxAngle             = 1.5

	// On coarser pixels the smallest galaxies are unresolved, and the true σ would lose accuracy.
	minGalaxySize, maxGalaxySize = GalaxySize, 256
)

// GalaxiesOfSize returns [Galaxies] with the same field of view on size×size pixels, from 32 to 256.
// The blur stays 0.7 pixels wide. The name has the form "2d-64".
func GalaxiesOfSize(size int) (Source, error) {
	if size < minGalaxySize || size > maxGalaxySize {
		return nil, fmt.Errorf("the image size is %d: use %d to %d pixels", size, minGalaxySize, maxGalaxySize)
	}
	return galaxies{size}, nil
}

type galaxies struct{ size int }

func (g galaxies) Name() string {
	if g.size == GalaxySize {
		return "2d"
	}
	return fmt.Sprintf("2d-%d", g.size)
}

func (g galaxies) Shape() []int                       { return []int{1, g.size, g.size} }
func (galaxies) Sizes() (train, validation, test int) { return 4500, 500, 500 }
func (galaxies) LabelRange() (low, high float64)      { return 0, paperLabelLimit }
func (galaxies) Label(x []float64) float64            { return floats.Sum(x) }

func (g galaxies) Measured(x []float64) (measured []float64, slope float64) {
	return x, float64(g.size)
}

func (g galaxies) Draw(rng *rand.Rand, x []float64) float64 {
	newGalaxyRenderer(g.size).renderImage(drawGalaxy(rng), x)
	return g.Label(x)
}

func drawGalaxy(rng *rand.Rand) Galaxy {
	return Galaxy{
		Amplitude: drawUniform(rng, 0, maxAmplitude),
		Radius:    drawUniform(rng, minRadius, maxRadius),
		Angle:     drawUniform(rng, -maxAngle, maxAngle),
	}
}

func (g galaxies) newLazySampler() (drawLabel func(*rand.Rand) float64, fillInput func(x []float64)) {
	var galaxy Galaxy
	interpolateFlux := g.newFluxInterpolator()
	renderer := newGalaxyRenderer(g.size)
	drawLabel = func(rng *rand.Rand) float64 {
		galaxy = drawGalaxy(rng)
		return interpolateFlux(galaxy)
	}
	return drawLabel, func(x []float64) { renderer.renderImage(galaxy, x) }
}

// newFluxInterpolator returns a function that computes a galaxy's flux without rendering it. Its relative error is
// under 1e-8, less than the float32 rounding of a label. The function is not safe for concurrent use.
func (g galaxies) newFluxInterpolator() func(Galaxy) float64 {
	const radiusNodeCount, angleNodeCount = 22, 33
	basis := newShapeBasis(radiusNodeCount, angleNodeCount)
	renderer := newGalaxyRenderer(g.size)
	image := make([]float64, g.size*g.size)
	var nodeFluxes []float64
	for _, galaxy := range basis.listNodes() {
		renderer.renderProfile(galaxy, image)
		nodeFluxes = append(nodeFluxes, floats.Sum(image))
	}
	var grid shapeGrid
	buffer := make([]float64, 1)
	return func(galaxy Galaxy) float64 {
		grid.setCoordinates(basis, []float64{math.Log(galaxy.Radius)}, []float64{galaxy.Angle})
		return galaxy.Amplitude * grid.interpolate(buffer, nodeFluxes)[0]
	}
}

func (g galaxies) Symmetries() [][]int32 {
	var symmetries [][]int32
	for _, transposes := range []bool{false, true} {
		for _, signs := range [][2]int{{1, 1}, {-1, -1}, {-1, 1}, {1, -1}} {
			symmetries = append(symmetries, g.buildPermutation(transposes, signs[0], signs[1]))
		}
	}
	return symmetries
}

// buildPermutation returns the source index of each pixel under a rotation or reflection about the centre pixel.
// With an even size, the first row and column have no mirror image on the grid, so they are read from the opposite
// side of the centre, where a galaxy is equally bright. The first corner has neither, and is a fixed point.
func (g galaxies) buildPermutation(transposes bool, rowSign, columnSign int) []int32 {
	center := g.size / 2
	sourceIndices := make([]int32, g.size*g.size)
	for i := range sourceIndices {
		dy, dx := rowSign*(i/g.size-center), columnSign*(i%g.size-center)
		if transposes {
			dy, dx = dx, dy
		}
		if center+max(dy, dx) >= g.size {
			dy, dx = -dy, -dx
		}
		if center+max(dy, dx) >= g.size {
			dy, dx = -center, -center
		}
		sourceIndices[i] = int32((center+dy)*g.size + center + dx)
	}
	return sourceIndices
}
