package sweep_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/sweep"
	"github.com/deepuq/deepuq/uqlib/train"
)

const smallSweep = "recipe: paper\ndata: 1d\ninject: output\ntrain_rows: 200\nepochs: 2\n"

func newRunner(t *testing.T) study.Runner {
	return study.Runner{Store: t.TempDir(), Backend: testkit.Open(t, "go"), Log: func(string) {}}
}

func TestDivergingRunDoesNotAffectTheOthers(t *testing.T) {
	runner, cells := newRunner(t), parseSweep(t, smallSweep+"method: der\nnoise: [0.05, 0.1]\nseeds: 0-1").Cells
	cells[0].Adjust = func(p *train.Plan) { p.Rate = 1e30 }
	outcome, err := sweep.Run(t.Context(), runner, cells)
	require.NoError(t, err)
	require.Len(t, outcome.Results, 3)
	require.Len(t, outcome.Failures, 1)
	assert.Equal(t, 3, outcome.TrainedCount)
	assert.ErrorIs(t, outcome.Failures[0].Err, train.ErrFailed)

	separateRun, err := newRunner(t).Train(t.Context(), cells[3])
	require.NoError(t, err)
	expected, err := separateRun.Result(t.Context())
	require.NoError(t, err)
	assert.Equal(t, expected, outcome.Results[2])

	collected, err := sweep.Collect(t.Context(), runner, cells)
	require.NoError(t, err)
	assert.Zero(t, collected.TrainedCount)
	assert.Equal(t, outcome.Results, collected.Results)
	assert.ErrorIs(t, collected.Failures[0].Err, sweep.ErrUnfinished)
}

func TestSweepOverAParameterKeepsEveryResult(t *testing.T) {
	cells := parseSweep(t, smallSweep+"method: [der, der-lambda-0.1, der-lambda-1]\nnoise: 0.1\nseeds: 0-1").Cells
	outcome, err := sweep.Run(t.Context(), newRunner(t), cells)
	require.NoError(t, err)
	seedCounts := map[string]int{}
	for _, f := range sweep.Frequencies(outcome.Results) {
		seedCounts[f.Method] = f.Seeds
	}
	assert.Equal(t, map[string]int{"der": 2, "der-lambda-0.1": 2, "der-lambda-1": 2}, seedCounts)
}

func TestMemoryDoesNotGrowWithTheRunCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	runner, cells := newRunner(t), parseSweep(t, smallSweep+"method: der\nnoise: 0.1\nseeds: 1-16").Cells
	for i := range cells { // Each model has 270 kB.
		cells[i].Epochs, cells[i].Adjust = 1, func(p *train.Plan) { p.Hidden = []int{256, 256} }
	}
	for _, pass := range []string{"training", "loading"} {
		var heapSizes []uint64
		require.NoError(t, runner.ForEach(t.Context(), cells, func(_ int, _ *study.Run, err error) error {
			var stats runtime.MemStats
			runtime.GC()
			runtime.GC() // Empties the pools.
			runtime.ReadMemStats(&stats)
			heapSizes = append(heapSizes, stats.HeapAlloc)
			return err
		}))
		assert.InDelta(t, slices.Min(heapSizes[:4]), slices.Min(heapSizes[12:]), 1<<20, pass)
	}
}
