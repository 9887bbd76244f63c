package preprocess

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
)

func TestLargeImagesAreDownsampled(t *testing.T) {
	for shape, expected := range map[[2]int][2]int{
		{64, 64}: {64, 64}, {128, 127}: {64, 64}, {1, 4096}: {1, 4096}, {1, 10000}: {1, 3334}, {1, 1}: {1, 1},
	} {
		height, width := Image{Shape: []int{1, shape[0], shape[1]}}.encodedSize()
		assert.Equal(t, expected, [2]int{height, width})
	}
	plane := make([]float32, 128*127)
	plane[0] = 9
	plane[128] = float32(math.NaN())
	plane[len(plane)-1] = 6
	means := Image{Shape: []int{1, 128, 127}}.appendDownsampled(nil, plane)
	assert.Equal(t, []float64{3, 0, 3}, []float64{means[0], means[1], means[64*64-1]})
}

func TestTableColumnsStayApartFromPixels(t *testing.T) {
	const rowCount = 40
	random := rand.New(rand.NewPCG(1, 1))
	arrays := map[string]testtable.Array{}
	for name, shape := range map[string][]int{"image": {rowCount, 2, 3, 5}, "x": {rowCount}, "y": {rowCount}} {
		values := make([]float32, rowCount)
		if len(shape) > 1 {
			values = slices.Repeat(values, 2*3*5)
		}
		for i := range values {
			values[i] = random.Float32()
		}
		arrays[name] = testtable.Array{Shape: shape, Values: values}
	}
	arrays["y"].Values[0] = float32(math.NaN())
	rows := testtable.FromArrays(t, arrays)
	d := prepareTable(t, rows, Options{})
	assert.Equal(t, Layout{NumericCount: 1, FeatureCount: 1, ImageShape: []int{2, 3, 5}}, d.Pipeline.Layout())
	assert.Equal(t, d.Pipeline.Encode(readInputs(t, d.Pipeline, rows), []int{1}, nil), d.X[:31])

	_, err := d.Pipeline.Read(testtable.FromArrays(t, map[string]testtable.Array{
		"image": {Shape: []int{1, 4, 4}, Values: make([]float32, 16)},
		"x":     {Shape: []int{1}, Values: []float32{0}},
	}))
	assert.ErrorContains(t, err, "have [1 4 4] channels, rows and columns: give [2 3 5]")
}
