package sweep_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/sweep"
	"github.com/deepuq/deepuq/uqlib/train"
)

func TestEstimateRuntimeExcludesStoredRuns(t *testing.T) {
	runner, cells := newRunner(t), parseSweep(t, smallSweep+"method: der\nnoise: 0.1\nseeds: 0-2").Cells
	_, err := runner.Train(t.Context(), cells[1])
	require.NoError(t, err)
	cells[2].Epochs = train.MaxEpochs
	estimate, err := sweep.EstimateRuntime(t.Context(), runner, cells)
	require.NoError(t, err)
	assert.Equal(t, 1, estimate.FinishedCount)
	assert.Equal(t, 2, estimate.UnfinishedCount)
	require.Len(t, estimate.Table.Rows, 2)
	assert.Equal(t, []string{"1", "1"}, estimate.Table.Rows[0][1:3])
	assert.Positive(t, estimate.WallTime)
	assert.GreaterOrEqual(t, estimate.CPUTime, estimate.WallTime)
	storedFiles, _ := filepath.Glob(filepath.Join(runner.Store, "*.run"))
	assert.Len(t, storedFiles, 1)
}
