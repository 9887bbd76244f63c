package study_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/train"
)

func TestRunKeepsTheEffectOfAdjustWithoutTheClosure(t *testing.T) {
	original := newSmallCell()
	original.Adjust = func(p *train.Plan) { p.Hidden, p.OneCycle = []int{5}, false }
	run := trainCells(t, original)[0]
	require.Nil(t, run.Cell.Adjust)
	assert.Equal(t, computeKey(t, original), computeKey(t, run.Cell))

	derived := run.Cell
	derived.Seed, original.Seed = 7, 7
	derived.Epochs, original.Epochs = 9, 9
	assert.Equal(t, computeKey(t, original), computeKey(t, derived))

	derived.Adjust = func(p *train.Plan) { p.Rate = 0.5 }
	original.Adjust = derived.Adjust
	assert.Equal(t, computeKey(t, original), computeKey(t, derived), "a new Adjust replaces the earlier one")
}
