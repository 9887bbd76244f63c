package main

import (
	"errors"
	"flag"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/sweep"
)

const smallSweep = "recipe: paper\nmethod: der\ndata: 1d\ninject: output\nnoise: 0.1\ntrain_rows: 200\nepochs: 2\n"

// sweepFixture is a user's directory with a sweep file, a store and a report.
type sweepFixture struct {
	t                                          *testing.T
	directory, storeDirectory, outputDirectory string
}

func newSweepFixture(t *testing.T) sweepFixture {
	directory := t.TempDir()
	return sweepFixture{t, directory, filepath.Join(directory, "store"), filepath.Join(directory, "out")}
}

// runDeepuq returns standard output followed by standard error.
func (f sweepFixture) runDeepuq(arguments ...string) (string, error) {
	var stdout, stderr strings.Builder
	err := run(&console{ctx: f.t.Context(), out: &stdout, log: &stderr}, arguments)
	return stdout.String() + stderr.String(), err
}

// prepareArguments writes the sweep file, and returns the arguments that run it.
func (f sweepFixture) prepareArguments(sweepText string, flags ...string) []string {
	path := filepath.Join(f.directory, "grid.yaml")
	require.NoError(f.t, os.WriteFile(path, []byte(sweepText), 0o666))
	return append([]string{"sweep", path, "--store", f.storeDirectory, "--out", f.outputDirectory}, flags...)
}

func (f sweepFixture) runSweep(sweepText string, flags ...string) (string, error) {
	return f.runDeepuq(f.prepareArguments(sweepText, flags...)...)
}

// fillStore trains a sweep into the store, and returns the keys of its runs.
func (f sweepFixture) fillStore(sweepText string) (keys []string) {
	s, err := sweep.Parse([]byte(sweepText))
	require.NoError(f.t, err)
	runs, err := study.Runner{Store: f.storeDirectory}.TrainAll(f.t.Context(), s.Cells)
	require.NoError(f.t, err)
	for _, run := range runs {
		keys = append(keys, run.Key)
	}
	return keys
}

// readFiles returns the content of each file in directory, including the hidden ones.
func (f sweepFixture) readFiles(directory string) map[string]string {
	entries, err := os.ReadDir(directory)
	require.NoError(f.t, err)
	files := map[string]string{}
	for _, entry := range entries {
		if !entry.IsDir() {
			content, err := os.ReadFile(filepath.Join(directory, entry.Name()))
			require.NoError(f.t, err)
			files[entry.Name()] = string(content)
		}
	}
	return files
}

func assertContainsAll(t *testing.T, text string, substrings ...string) {
	t.Helper()
	for _, substring := range substrings {
		assert.Contains(t, text, substring)
	}
}

func TestSweepEstimatesCollectsAndTrains(t *testing.T) {
	f, sweepText := newSweepFixture(t), smallSweep+"seeds: 0-2"
	output, err := f.runSweep(sweepText, "--dry-run")
	require.NoError(t, err)
	assertContainsAll(t, output, "der/1d/output/0.1", "Runs to train: 3")
	assert.NoDirExists(t, f.storeDirectory)
	assert.NoDirExists(t, f.outputDirectory)

	f.fillStore(smallSweep + "seed: 1")
	_, err = f.runSweep(sweepText, "--collect")
	assert.ErrorContains(t, err, "2 of the 3 runs have no result")
	assert.Contains(t, f.readFiles(f.outputDirectory)["failures.txt"], "seed 2: it is not trained yet")

	output, err = f.runSweep(sweepText)
	require.NoError(t, err)
	assert.Contains(t, output, "trained now: 2 of 3")
	files := f.readFiles(f.outputDirectory)
	assert.Len(t, files, 15)
	assertContainsAll(t, files["verdicts.md"], "(ii) calibrated", " of 3")
	results, err := sweep.ReadCSV(filepath.Join(f.outputDirectory, "results.csv"))
	require.NoError(t, err)
	require.Len(t, results, 3)
	assert.EqualValues(t, 2, results[2].Seed)
	assert.NotEqual(t, results[0].SigmaMean, results[2].SigmaMean)
}

func TestSweepRefusesInvalidFlags(t *testing.T) {
	f := newSweepFixture(t)
	t.Setenv("PATH", f.directory)
	for flags, expected := range map[string]string{
		"--slurm": "login node", "--status": "login node", "--slurm --parts 0": "at least 1", "--parts 2": "--slurm",
		"--slurm --collect": "together", "-- --time=5": "add --slurm", "--collect": "none of the 1 runs",
		"--slurm -- --quiet": "hides the job ID", "--slurm -- -W": "--wait",
	} {
		_, err := f.runSweep(smallSweep, strings.Fields(flags)...)
		assert.ErrorContains(t, err, expected, flags)
	}
	_, err := f.runSweep(smallSweep + "seeds: x")
	assert.ErrorContains(t, err, "grid.yaml: line 8: seeds")
}

// The limits that TestResourceLimitedProcess applies.
const (
	limitVariable    = "DEEPUQ_TEST_LIMIT"
	fileSizeLimit    = "file size"
	unprivilegedUser = "unprivileged user"
)

// TestResourceLimitedProcess is the command as a child process, under the limit that its parent names.
func TestResourceLimitedProcess(t *testing.T) {
	const maxFileBytes, nobodyUID = 4096, 65534
	switch os.Getenv(limitVariable) {
	case fileSizeLimit:
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: maxFileBytes, Max: maxFileBytes}))
	case unprivilegedUser:
		if os.Geteuid() == 0 { // Root ignores permissions.
			require.NoError(t, syscall.Setuid(nobodyUID))
		}
	default:
		t.Skip("runs only as a child process")
	}
	os.Args = append([]string{"deepuq"}, flag.Args()...)
	main()
}

// runUnderLimit returns the last line of the child's standard error, and its exit code.
func (f sweepFixture) runUnderLimit(limit string, arguments []string) (lastLine string, exitCode int) {
	arguments = append([]string{"-test.run=^TestResourceLimitedProcess$", "--"}, arguments...)
	command := exec.CommandContext(f.t.Context(), os.Args[0], arguments...)
	var stderr strings.Builder
	command.Env, command.Stderr = append(os.Environ(), limitVariable+"="+limit), &stderr
	err := command.Run()
	require.NotNil(f.t, command.ProcessState, err)
	require.NotContains(f.t, stderr.String(), "goroutine")
	lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
	return lines[len(lines)-1], command.ProcessState.ExitCode()
}

func TestFailedWriteKeepsTheEarlierReport(t *testing.T) {
	f := newSweepFixture(t)
	reproduceArguments := []string{
		"reproduce", "--out", f.outputDirectory, "--method=der", "--data=0d", "--inject=output", "--noise=0.1",
	}
	for _, arguments := range [][]string{f.prepareArguments(smallSweep), reproduceArguments} {
		_, err := f.runDeepuq(arguments...)
		require.NoError(t, err)
		expected := f.readFiles(f.outputDirectory)
		lastLine, exitCode := f.runUnderLimit(fileSizeLimit, arguments)
		assertContainsAll(t, lastLine, f.outputDirectory, "file too large")
		assert.Equal(t, 1, exitCode)
		assert.True(t, maps.Equal(expected, f.readFiles(f.outputDirectory)), "%s changed or added a file", arguments[0])
	}
}

func TestFullDiskKeepsTheStore(t *testing.T) {
	f := newSweepFixture(t)
	f.fillStore(smallSweep + "seed: 0")
	expected := f.readFiles(f.storeDirectory)
	lastLine, exitCode := f.runUnderLimit(fileSizeLimit, f.prepareArguments(smallSweep+"seeds: 0-3"))
	assertContainsAll(t, lastLine,
		"deepuq: ", "cannot write to the store "+f.storeDirectory, "file too large", "free space")
	assert.Equal(t, 1, exitCode)
	assert.True(t, maps.Equal(expected, f.readFiles(f.storeDirectory)), "the store has changed")
	output, err := f.runSweep(smallSweep + "seeds: 0-3")
	require.NoError(t, err)
	assert.Contains(t, output, "trained now: 3 of 4")
}

func TestReadOnlyStoreServesFinishedRuns(t *testing.T) {
	f := newSweepFixture(t)
	f.fillStore(smallSweep + "seed: 0")
	expectedNames := slices.Sorted(maps.Keys(f.readFiles(f.storeDirectory)))
	setStoreMode := func(mode fs.FileMode) {
		require.NoError(t, filepath.WalkDir(f.storeDirectory, func(path string, _ fs.DirEntry, err error) error {
			return errors.Join(err, os.Chmod(path, mode))
		}))
	}
	setStoreMode(0o555)
	defer setStoreMode(0o755)
	require.NoError(t, errors.Join(os.Chmod(filepath.Dir(f.directory), 0o755), os.Chmod(f.directory, 0o777)))
	lastLine, exitCode := f.runUnderLimit(unprivilegedUser, f.prepareArguments(smallSweep+"seed: 0"))
	assert.Contains(t, lastLine, "trained now: 0 of 1")
	assert.Zero(t, exitCode)
	lastLine, exitCode = f.runUnderLimit(unprivilegedUser, f.prepareArguments(smallSweep+"seeds: 0-1"))
	assertContainsAll(t, lastLine, "deepuq: ", f.storeDirectory, "permission denied", "--store")
	assert.Equal(t, 1, exitCode)
	assert.Equal(t, expectedNames, slices.Sorted(maps.Keys(f.readFiles(f.storeDirectory))))
}
