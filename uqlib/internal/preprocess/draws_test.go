package preprocess

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
)

func TestDrawsGiveExactLinearVariances(t *testing.T) {
	p := Pipeline{
		Numbers:    slices.Repeat([]Number{{Error: &ErrorBar{}}}, 20),
		Categories: []Category{{Counts: []int{30, 10}}},
	}
	var sums, levels []float64
	for _, draw := range p.Draws() {
		sums = append(sums, 3*draw.normals[0]+4*draw.normals[19])
		levels = append(levels, float64(draw.levels[0]))
	}
	mean, sd := stat.PopMeanStdDev(sums, nil)
	assert.InDeltaSlice(t, []float64{0, 5, 0.25}, []float64{mean, sd, stat.Mean(levels, nil)}, 1e-9)
}

func TestMissingValueThatTrainingLackedIsMarginalized(t *testing.T) {
	p := prepareTable(t, testtable.Generate(t, "x,y", 100, 1, generateLine), Options{}).Pipeline
	in := readInputs(t, p, testtable.Parse(t, "x,y", "NA,1"))
	isAleatoric, isEpistemic := p.Uncertainty(in, 0)
	assert.True(t, isAleatoric)
	assert.False(t, isEpistemic)
	assert.Contains(t, p.FindOutside(in)[0], `"x" is missing`)
	var values []float64
	for _, draw := range p.Draws() {
		values = append(values, float64(p.Encode(in, []int{0}, &draw)[0]))
	}
	mean, sd := stat.PopMeanStdDev(values, nil)
	assert.InDeltaSlice(t, []float64{0, 1}, []float64{mean, sd}, 1e-6)
}
