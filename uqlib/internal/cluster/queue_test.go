package cluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deepuq/deepuq/uqlib/store"
)

// useMockSlurm makes the programs in testdata/bin the only ones in PATH, with an empty queue. Job IDs start at 100.
func useMockSlurm(t *testing.T) {
	clearSlurmVariables(t)
	programs, err := filepath.Abs("testdata/bin")
	require.NoError(t, err)
	t.Setenv("PATH", programs)
	t.Setenv("MOCK_SLURM", t.TempDir())
	require.NoError(t, os.WriteFile(getMockPath("next-id"), []byte("100\n"), 0o666))
}

func getMockPath(name string) string { return filepath.Join(os.Getenv("MOCK_SLURM"), name) }

func readMockLines(t *testing.T, name string) []string {
	content, err := os.ReadFile(getMockPath(name))
	require.NoError(t, err)
	return slices.Collect(strings.Lines(string(content)))
}

// removeMockTasks ends the default cluster's tasks whose lines start with prefix.
func removeMockTasks(t *testing.T, prefix string) {
	hasPrefix := func(line string) bool { return strings.HasPrefix(line, prefix) }
	lines := slices.DeleteFunc(readMockLines(t, "queue-"), hasPrefix)
	require.NoError(t, os.WriteFile(getMockPath("queue-"), []byte(strings.Join(lines, "")), 0o666))
}

// newQueue returns a sweep of one finished run and three unfinished ones.
func newQueue(t *testing.T, sbatchArguments ...string) Queue {
	options, err := ParseOptions(sbatchArguments)
	require.NoError(t, err)
	runStore, err := store.Open(getMockPath("store"))
	require.NoError(t, err)
	return Queue{
		Directory: getMockPath("my results"), Store: runStore, Options: options, SweepFile: []byte("seeds: 0-3"),
		PartCommand: []string{"train"}, ReportCommand: []string{"collect"},
		LookUpRuns: func(context.Context) ([]Run, error) {
			return []Run{{"a", true, 0}, {"b", false, 1}, {"c", false, 3}, {"d", false, 2}}, nil
		},
	}
}

func submitSweep(t *testing.T, sbatchArguments ...string) *Submission {
	submission, err := newQueue(t, sbatchArguments...).Submit(t.Context())
	require.NoError(t, err)
	return submission
}

func readStates(t *testing.T, sbatchArguments ...string) (states []string) {
	status, err := newQueue(t, sbatchArguments...).ReadStatus(t.Context())
	require.NoError(t, err)
	for _, run := range status.Runs {
		states = append(states, run.State)
	}
	return states
}

var allPending = []string{"finished", "pending", "pending", "pending"}

func TestSubmitQueuesEachUnfinishedRunOnce(t *testing.T) {
	useMockSlurm(t)
	t.Setenv("SQUEUE_STATES", "running")
	t.Setenv("SBATCH_WAIT", "1")
	assert.Equal(t, []string{"finished", "not submitted", "not submitted", "not submitted"}, readStates(t))
	first := submitSweep(t, "--partition=long")
	assert.Equal(t, [][]RunAssignment{{{2, "c"}}, {{3, "d"}}, {{1, "b"}}}, first.Parts)
	calls := readMockLines(t, "calls")
	require.Len(t, calls, 2)
	assert.Regexp(t, `--partition=long .* --array=0-2 .* train .*/1/sweep.yaml`, calls[0])
	assert.Regexp(t, `--partition=long .* --dependency=afterany:100 .* collect .*/1/sweep.yaml`, calls[1])
	assert.Equal(t, allPending, readStates(t))
	assert.Nil(t, submitSweep(t))

	removeMockTasks(t, "100 1 ")
	assert.Equal(t, []string{"finished", "pending", "pending", "failed"}, readStates(t))
	assert.Equal(t, [][]RunAssignment{{{3, "d"}}}, submitSweep(t).Parts)
	assert.Contains(t, readMockLines(t, "calls")[3], "--dependency=afterany:100:101:102 ")
	assert.Equal(t, allPending, readStates(t))
}

func TestThrottleAppliesOnlyToTheArray(t *testing.T) {
	for variable, arguments := range map[string][]string{"": {"--array=0-99%10"}, "0-99%10": nil} {
		useMockSlurm(t)
		t.Setenv("SBATCH_ARRAY_INX", variable)
		submitSweep(t, arguments...)
		assert.Contains(t, readMockLines(t, "calls")[0], " --array=0-2%10 ")
		tasks := readMockLines(t, "queue-")
		require.Len(t, tasks, 4)
		assert.Regexp(t, "^101 N/A ", tasks[3])
	}
}

func TestJobsOnAnotherClusterAreNotSubmittedTwice(t *testing.T) {
	useMockSlurm(t)
	submission := submitSweep(t, "-M", "other")
	assert.Len(t, submission.Parts, 2, "the other cluster's limit applies")
	assert.Len(t, readMockLines(t, "queue-other"), 3)
	assert.Equal(t, allPending, readStates(t), "the status needs no options")
	assert.Nil(t, submitSweep(t))
	assert.Nil(t, submitSweep(t, "-M", "other"))

	require.NoError(t, os.WriteFile(getMockPath("queue-other"), []byte("100 0 x\n"), 0o666))
	_, err := newQueue(t).Submit(t.Context())
	assert.ErrorContains(t, err, `job 100 of this sweep is queued on the cluster "other"`)
	assert.Equal(t, [][]RunAssignment{{{3, "d"}}}, submitSweep(t, "-M", "other").Parts)
}

func TestClusterThatSbatchPrintsIsRecorded(t *testing.T) {
	useMockSlurm(t)
	t.Setenv("MOCK_REDIRECT", "other")
	assert.Equal(t, "other", submitSweep(t).ClusterName)
	assert.Contains(t, readMockLines(t, "calls")[1], "--clusters=other")
	assert.Equal(t, allPending, readStates(t))
}

func TestClusterVariableDoesNotHideEarlierJobs(t *testing.T) {
	useMockSlurm(t)
	submitSweep(t)
	t.Setenv("SLURM_CLUSTERS", "other")
	assert.Equal(t, allPending, readStates(t))
}

// TestSubmittingProcess is the child process that the mock sbatch kills.
func TestSubmittingProcess(t *testing.T) {
	if os.Getenv("MOCK_FAULT") == "" {
		t.Skip("runs only as a child process")
	}
	_, err := newQueue(t).Submit(t.Context())
	require.NoError(t, err)
}

func TestSubmitRecoversFromAFaultAtAnyStep(t *testing.T) {
	for _, jobID := range []string{"100", "101"} {
		for _, fault := range []string{"reject", "kill-before", "kill-after", "no-output", "timeout"} {
			t.Run(jobID+" "+fault, func(t *testing.T) {
				useMockSlurm(t)
				child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestSubmittingProcess$")
				child.Env = append(os.Environ(), "MOCK_FAULT="+jobID+" "+fault)
				require.Error(t, child.Run())
				assert.Equal(t, strings.HasPrefix(fault, "kill"), !child.ProcessState.Exited())

				submitSweep(t)
				assert.Nil(t, submitSweep(t))
				assert.Equal(t, allPending, readStates(t))
				tasks := readMockLines(t, "queue-")
				require.Len(t, tasks, 4, "one task for each run, and one report")
				for _, task := range tasks {
					directory := strings.SplitN(strings.TrimSpace(task), " ", 3)[2]
					assert.FileExists(t, filepath.Join(directory, sweepFileName))
				}
				calls := readMockLines(t, "calls")
				assert.Contains(t, calls[len(calls)-1], "--dependency=afterany:"+strings.Fields(tasks[0])[0]+" ")
			})
		}
	}
}

func TestSubmitRefusesBeforeCallingSbatch(t *testing.T) {
	useMockSlurm(t)
	withBackslash := newQueue(t)
	withBackslash.Directory += `\`
	for expected, queue := range map[string]Queue{
		"backslash":           withBackslash,
		"arrays are disabled": newQueue(t, "-M", "no-arrays"),
		"no such cluster":     newQueue(t, "-M", "typo"),
	} {
		_, err := queue.Submit(t.Context())
		assert.ErrorContains(t, err, expected)
	}
	assert.NoFileExists(t, getMockPath("calls"))
}

func TestStatusRefusesAnotherStore(t *testing.T) {
	useMockSlurm(t)
	submitSweep(t)
	queue := newQueue(t)
	var err error
	queue.Store, err = store.Open(t.TempDir())
	require.NoError(t, err)
	_, err = queue.ReadStatus(t.Context())
	assert.ErrorContains(t, err, "use the store "+getMockPath("store"))
}

func TestPartitionRunsAssignsEachRunOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		states := rapid.SliceOf(rapid.SampledFrom([]string{stateFailed, stateNotSubmitted, stateFinished, "running"}))
		var runs []RunStatus
		var expected []RunAssignment
		for i, state := range states.Draw(t, "states") {
			cost := rapid.Float64Range(0, 100).Draw(t, "cost")
			runs = append(runs, RunStatus{Key: fmt.Sprint(i), RemainingCost: cost, State: state})
			if state == stateFailed || state == stateNotSubmitted {
				expected = append(expected, RunAssignment{i, fmt.Sprint(i)})
			}
		}
		maxParts := rapid.IntRange(1, 8).Draw(t, "maxParts")
		parts := partitionRuns(runs, maxParts)
		assert.Len(t, parts, min(maxParts, len(expected)))
		assert.ElementsMatch(t, expected, slices.Concat(parts...))
	})
}
