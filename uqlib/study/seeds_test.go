package study_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/study"
)

// docs/reproduce.md states these results.
func TestShippedRunsAgainstThePapersTolerances(t *testing.T) {
	cells := study.TenSeedCells()
	statuses, err := study.Runner{Store: t.TempDir()}.LookUp(t.Context(), cells)
	require.NoError(t, err)
	for _, status := range statuses {
		require.True(t, status.Finished, "the run %s is not shipped: run make weights", status.Key)
	}
	shippedFiles, err := filepath.Glob("../../weights/*.run")
	require.NoError(t, err)
	assert.Len(t, shippedFiles, 24+9*12)

	runs := trainCells(t, cells...)
	var outsideForSeed0 []string
	for _, s := range study.Summaries(runs[:24]) {
		if s.OutsideBands() != nil {
			outsideForSeed0 = append(outsideForSeed0, s.String())
		}
	}
	assert.Equal(t,
		[]string{"de/2d/input/0.1", "der/2d/output/0.1", "der/2d/input/0.01", "der/2d/input/0.1"}, outsideForSeed0)

	medians := study.TenSeedMedians(runs)
	require.Len(t, medians, 24)
	for _, m := range medians {
		_, isComparable := m.Paper()
		assert.True(t, isComparable, m.Name)
		assert.Empty(t, m.OutsideBands(), m.Name)
		assert.Equal(t, map[string]int{"de": 5, "der": 10}[m.Method], m.SeedCount, m.Name)
	}
	hardest := medians[23]
	assert.InDeltaSlice(t, []float64{0.054, 0.061, 0.094},
		[]float64{hardest.Min.SigmaMean, hardest.SigmaMean, hardest.Max.SigmaMean}, 0.0005)
}
