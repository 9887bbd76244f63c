package study_test

import (
	"context"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/study"
)

func TestResumedProgressStartsWhereItStopped(t *testing.T) {
	cell := newSmallCell()
	cell.Members, cell.Epochs = 1, 5
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var fractions []float64
	runner := newRunner(t, t.TempDir(), io.Discard)
	runner.Progress = func(p study.Progress) {
		if fractions = append(fractions, p.Fraction); len(fractions) == 3 {
			cancel()
		}
	}
	_, err := runner.Train(ctx, cell)
	require.ErrorIs(t, err, context.Canceled)

	statuses, err := runner.LookUp(t.Context(), []study.Cell{cell})
	require.NoError(t, err)
	totalCost, err := cell.EstimateCost()
	require.NoError(t, err)
	assert.False(t, statuses[0].Finished)
	assert.InEpsilon(t, 0.4*totalCost, statuses[0].RemainingCost, 1e-9)

	_, err = runner.Train(t.Context(), cell)
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{0.2, 0.4, 0.6, 0.8, 1}, fractions, 1e-9)
}
