package synth

import (
	"math"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/tensors/numpy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

func renderGalaxy(size int, galaxy Galaxy) []float64 {
	image := make([]float64, size*size)
	newGalaxyRenderer(size).renderImage(galaxy, image)
	return image
}

// The reference images come from the package of the paper's authors.
func TestGalaxyMatchesReferenceImages(t *testing.T) {
	arrays, err := numpy.FromNpzFile("testdata/galaxies.npz")
	require.NoError(t, err)
	images := arrays["images"].Value().([][][]float64)
	require.Len(t, images, 4)
	for i, parameters := range arrays["amplitude_radius_angle"].Value().([][]float64) {
		galaxy := Galaxy{parameters[0], parameters[1], parameters[2]}
		expected := slices.Concat(images[i]...)
		assert.LessOrEqual(t, floats.Distance(expected, galaxy.Image(), math.Inf(1)), 1e-14)
		assert.InDelta(t, floats.Sum(expected), galaxy.Flux(), 1e-12)
	}
}

func TestFluxIsIndependentOfImageSize(t *testing.T) {
	galaxy := Galaxy{0.004, 6, 0.7}
	assert.InEpsilon(t, galaxy.Flux(), floats.Sum(renderGalaxy(64, galaxy)), 0.002)
}
