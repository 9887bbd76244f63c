package study_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

func TestExperimentsWithEqualNamesStaySeparate(t *testing.T) {
	changes := []func(*study.Cell){
		func(*study.Cell) {},
		func(c *study.Cell) { c.Method = userMethod{method.Evidential{Lambda: 0.2}} },
		func(c *study.Cell) { c.Method = userMethod{method.Evidential{Lambda: 0.3}} },
		func(c *study.Cell) { c.Inject = uniformNoise{1} },
		func(c *study.Cell) { c.Inject = uniformNoise{2} },
		func(c *study.Cell) { c.Adjust = func(p *train.Plan) { p.Rate = 0.01 } },
		func(c *study.Cell) { c.ValidationRows = 50 },
		func(c *study.Cell) { c.TestRows = 50 },
	}
	var cells []study.Cell
	for i, change := range changes {
		for j, sigma := range []float64{0.1, 0.1, 0.2} { // No two experiments share a seed.
			cell := study.Cell{Method: method.Evidential{}, Data: synth.Wave, Sigma: sigma, Recipe: train.Paper, Epochs: 1}
			cell.TrainRows, cell.Seed = 200, uint64(3*i+j)
			change(&cell)
			cells = append(cells, cell)
		}
	}
	runs := trainCells(t, cells...)
	summaries := study.Summaries(runs)
	assert.Equal(t, study.Settings{Recipe: train.Paper, TrainRows: 200, Members: 1, Epochs: 1}, summaries[0].Settings)
	experiments := study.GroupByExperiment(summaries)
	require.Len(t, experiments, 2*len(changes))
	for i := range changes {
		assert.Equal(t, []int{3 * i, 3*i + 1}, experiments[2*i].Indices)
		assert.Equal(t, experiments[2*i].Setting, experiments[2*i+1].Setting, "a variant does not depend on σ_y")
	}
	assert.Len(t, study.Desiderata(summaries), len(cells))

	f, err := study.Figure2(t.Context(), runs[:9], study.View{})
	require.NoError(t, err)
	assert.Contains(t, f.AltText(), summaries[3].MethodVariant)
	assert.Contains(t, f.AltText(), summaries[6].MethodVariant)
}
