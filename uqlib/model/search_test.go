package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
	"github.com/deepuq/deepuq/uqlib/table"
)

func TestBinsAreChosenOnlyForIrregularTargets(t *testing.T) {
	staircase := testtable.Generate(t, "x,y", 600, 1, func(r *rand.Rand, _ int) []any {
		x := r.IntN(12)
		return []any{x, math.Mod(float64(x*x), 5) + 0.1*r.NormFloat64()}
	})
	assert.Contains(t, mustFit(t, staircase, Options{}).Summary.Architecture, "quantile bins")
	assert.NotContains(t, mustFit(t, generateLineTable(t, 600, 1), Options{}).Summary.Architecture, "quantile bins")
}

// generateImageTable returns square images and a number. drawImage fills an image's pixels and returns its signal. y is
// that signal plus the number, with noise of σ = 0.5.
func generateImageTable(
	t testing.TB, rowCount, side int, seed uint64, drawImage func(r *rand.Rand, pixels []float32) float64,
) *table.Table {
	random := rand.New(rand.NewPCG(seed, 0))
	pixels := make([]float32, rowCount*side*side)
	var shifts, y []float32
	for image := range slices.Chunk(pixels, side*side) {
		shift := random.NormFloat64()
		shifts = append(shifts, float32(shift))
		y = append(y, float32(drawImage(random, image)+shift+0.5*random.NormFloat64()))
	}
	return testtable.FromArrays(t, map[string]testtable.Array{
		"image": {Shape: []int{rowCount, side, side}, Values: pixels},
		"shift": {Shape: []int{rowCount}, Values: shifts},
		"y":     {Shape: []int{rowCount}, Values: y},
	})
}

func TestImagesOfAnySizeTrainWithANumber(t *testing.T) {
	drawUniformImage := func(r *rand.Rand, pixels []float32) float64 {
		level := r.NormFloat64()
		for i := range pixels {
			pixels[i] = float32(1000 + level + 0.02*r.NormFloat64())
		}
		return 2 * level
	}
	for _, side := range []int{1, 4, 12} {
		m := mustFit(t, generateImageTable(t, 400, side, 1, drawUniformImage), Options{Members: 1})
		assertFindsNoise(t, saveAndLoad(t, m), generateImageTable(t, 2000, side, 2, drawUniformImage))
	}
}

func TestConvolutionsFindWhatProjectionCannot(t *testing.T) {
	const rowCount, side = 400, 12
	drawDipole := func(r *rand.Rand, pixels []float32) float64 { // Its position is random, and its sign is the signal.
		sign, index := float32(2*r.IntN(2)-1), r.IntN(side)*side+r.IntN(side-1)
		pixels[index], pixels[index+1] = sign, -sign
		return 2 * float64(sign)
	}
	m := saveAndLoad(t, mustFit(t, generateImageTable(t, rowCount, side, 1, drawDipole), Options{Members: 1}))
	assert.Contains(t, m.Summary.Architecture, "convolutions, then 1 table inputs joined")
	p := mustPredictLabeled(t, m, generateImageTable(t, rowCount, side, 2, drawDipole))[0]
	assert.Less(t, floats.Distance(p.Y, p.Mean, 2)/math.Sqrt(rowCount), 1.0, "the RMSE is 2.06 without the sign")
}
