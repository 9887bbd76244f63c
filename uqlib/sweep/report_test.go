package sweep_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/sweep"
)

func TestWriteReportRemovesTheFilesOfAnEarlierReport(t *testing.T) {
	directory := t.TempDir()
	countFiles := func() int {
		entries, err := os.ReadDir(directory)
		require.NoError(t, err)
		return len(entries)
	}
	outcome := sweep.Outcome{Results: newPaperResults(1)[:1], Failures: []sweep.Failure{{Err: sweep.ErrUnfinished}}}
	warnings, err := sweep.WriteReport(directory, outcome)
	require.NoError(t, err)
	assert.Empty(t, warnings)
	assert.Equal(t, 16, countFiles())
	failures, err := os.ReadFile(filepath.Join(directory, sweep.FailuresFileName))
	require.NoError(t, err)
	assert.Contains(t, string(failures), "seed 0: it is not trained yet")

	warnings, err = sweep.WriteReport(directory, sweep.Outcome{})
	require.NoError(t, err)
	assert.Len(t, warnings, 4)
	assert.Equal(t, 3, countFiles())
}
