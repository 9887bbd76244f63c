package figure

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
)

func TestRidgeMarksAreAtTheirValues(t *testing.T) {
	values := generateGaussianQuantiles(10_000)
	floats.AddConst(6, values)
	f := SigmaAl(SigmaSample{SigmaY: 5, Values: values, TrueRMS: 4, PaperMean: 7, PaperStd: 0.5})
	paths := parsePanel(t, f, Axes{})
	assertCoordinates(t, []float64{5, 5}, findPath(t, paths, "stroke-dasharray", "4,2.5").x)
	assertCoordinates(t, []float64{5, 7}, filterPaths(paths, "stroke-width", "1.4")[2].x)
	assertCoordinates(t, []float64{6.5, 7.5}, filterPaths(paths, "stroke", greyHex)[2].x)
	// The paper's diamond, the mean's circle and the true σ's triangle.
	assertCoordinates(t, []float64{7, 6, 4}, computeCentroids(filterPaths(paths, "fill", blueHex)).x)
	density := findPath(t, paths, "fill-opacity", densityOpacityText)
	assert.InDelta(t, 6, density.x[floats.MaxIdx(density.y)], 0.05)
}

func TestAssignLanesSeparatesOverlappingBars(t *testing.T) {
	row := []ridge{{mean: 2, std: 1}, {mean: 3, std: 1}, {mean: 8, std: 1}}
	assert.Equal(t, 2, assignLanes(row, axis{max: 10}))
	assert.Equal(t, []int{0, 1, 0}, []int{row[0].lane, row[1].lane, row[2].lane})
}
