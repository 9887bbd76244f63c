package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// testdata/v1 was written by the first release, for two runs in the store /tmp/deepuq-fixture/store.
func TestVersion1SubmissionOpens(t *testing.T) {
	queue := Queue{Directory: "testdata/v1", Options: Options{clusterName: "other"}}
	submissions, err := queue.readSubmissions()
	require.NoError(t, err)
	require.Len(t, submissions, 1)
	assert.Equal(t, &Submission{
		Directory: "testdata/v1/1", Store: "/tmp/deepuq-fixture/store", ClusterName: "other", ArrayID: "100", ReportID: "101",
		Parts: [][]RunAssignment{{{0, "6299aa688415a46bcc10ef0b"}}, {{1, "78219bd05eaba885ef432027"}}},
	}, submissions[0])
}

func TestReadPart(t *testing.T) {
	useMockSlurm(t)
	directory := submitSweep(t).Directory
	sweepPath := filepath.Join(directory, sweepFileName)
	part, err := ReadPart(sweepPath, 1)
	require.NoError(t, err)
	assert.Equal(t, []RunAssignment{{3, "d"}}, part)
	for _, index := range []int{-1, 3} {
		_, err = ReadPart(sweepPath, index)
		assert.ErrorContains(t, err, fmt.Sprintf("part index %d is out of range", index))
	}
	require.NoError(t, os.Truncate(filepath.Join(directory, submissionFileName), 50))
	_, err = ReadPart(sweepPath, 1)
	assert.ErrorContains(t, err, "damaged")
}
