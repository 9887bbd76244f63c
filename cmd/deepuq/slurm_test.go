package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSweepOnAMockCluster(t *testing.T) {
	f, sweepText := newSweepFixture(t), smallSweep+"seeds: 0-2"
	mockPrograms, err := filepath.Abs("../../uqlib/internal/cluster/testdata/bin")
	require.NoError(t, err)
	t.Setenv("PATH", mockPrograms)
	t.Setenv("MOCK_SLURM", f.directory)
	require.NoError(t, os.WriteFile(filepath.Join(f.directory, "next-id"), []byte("100\n"), 0o666))
	runSweep := func(flags ...string) string {
		output, err := f.runSweep(sweepText, flags...)
		require.NoError(t, err)
		return output
	}
	assert.Contains(t, runSweep("--slurm", "--", "-M", "other", "--array=%1"), "job array 100. Runs: 3. Parts: 2.")
	assertContainsAll(t, runSweep("--status"), "pending: 3 of 3", "jobs in the queue: 2")
	assert.Contains(t, runSweep("--slurm"), "Nothing to submit")

	// Task 0 trains its two runs, and task 1 is cancelled.
	t.Setenv("SLURM_ARRAY_TASK_ID", "0")
	sweepCopy := filepath.Join(f.outputDirectory, "slurm", "1", "sweep.yaml")
	taskArguments := []string{"sweep", "--task", "--store", f.storeDirectory, sweepCopy}
	output, err := f.runDeepuq(taskArguments...)
	require.NoError(t, err)
	assert.Contains(t, output, "Runs trained now: 2")
	require.NoError(t, os.Remove(filepath.Join(f.directory, "queue-other")))
	assertContainsAll(t, runSweep("--status"),
		"finished: 2 of 3", "failed: 1 of 3", "Part 100_1 ended without", "100_1.log")
	assert.Contains(t, runSweep("--slurm"), "Runs: 1. Parts: 1.")

	require.NoError(t, os.WriteFile(sweepCopy, []byte(smallSweep+"seeds: 5-7"), 0o666))
	_, err = f.runDeepuq(taskArguments...)
	assert.ErrorContains(t, err, "changed after submission")
}
