package study_test

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/store"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

var signalCount = flag.Int("kills", 6, "how many times TestKilledRunsResume sends each signal")

// newResumableCells returns two small experiments that together use all the state that a resumed run needs.
func newResumableCells() []study.Cell {
	setPlan := func(plan train.Plan) func(*train.Plan) { return func(p *train.Plan) { *p = plan } }
	return []study.Cell{
		{ // Networks this narrow often die.
			Data: synth.Wave, Sigma: 0.1, Recipe: train.Paper, TrainRows: 200, ValidationRows: 30, TestRows: 20,
			Adjust: setPlan(train.Plan{Recipe: train.Paper, Members: 8, Epochs: 8, Batch: 10, Hidden: []int{1, 1}, Rate: 0.001}),
		},
		{
			Method: method.Dropout{}, Data: synth.Galaxies, Sigma: 0.1, Recipe: train.Paper,
			TrainRows: 20, ValidationRows: 20, TestRows: 10,
			Adjust: setPlan(train.Plan{
				Recipe: train.Recommended, Members: 2, Epochs: 10, Batch: 8, Hidden: []int{16}, Rate: 0.001,
				OneCycle: true, Clip: 1, WeightDecay: 0.01, Standardise: true, UseHeInit: true, Augment: true, Calibrate: true,
			}),
		},
	}
}

// readStoreFiles returns the content of each file of a store, including the temporary files of runs.
func readStoreFiles(t *testing.T, directory string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(directory)
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".check") {
			content, err := os.ReadFile(filepath.Join(directory, entry.Name()))
			require.NoError(t, err)
			files[entry.Name()] = string(content)
		}
	}
	return files
}

func requireStoreFiles(t *testing.T, expected map[string]string, directory string) {
	t.Helper()
	actual := readStoreFiles(t, directory)
	require.Equal(t, slices.Sorted(maps.Keys(expected)), slices.Sorted(maps.Keys(actual)))
	require.True(t, maps.Equal(expected, actual), "the files' contents differ")
}

// The modes of TestTrainingProcess.
const (
	saveEveryEpoch  = "save every epoch"
	saveOnlyAtExit  = "save only at exit"
	blockAfterEpoch = "block after an epoch"
)

// TestTrainingProcess is the child process that the other tests signal.
func TestTrainingProcess(t *testing.T) {
	directory := os.Getenv("DEEPUQ_TEST_STORE")
	if directory == "" {
		t.Skip("runs only as a child process")
	}
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt)
	defer stop()
	runner, cells := newRunner(t, directory, os.Stdout), newResumableCells()
	runner.Progress = func(study.Progress) { fmt.Println("epoch") }
	switch os.Getenv("DEEPUQ_TEST_MODE") {
	case blockAfterEpoch:
		cells = cells[:1]
		runner.Progress = func(study.Progress) {
			fmt.Println("epoch")
			time.Sleep(time.Hour)
		}
	case saveOnlyAtExit:
		runner.SaveEvery = time.Hour
	}
	fmt.Println("ready")
	runs, err := runner.TrainAll(ctx, cells)
	for _, run := range runs {
		fmt.Println(run.Key, run.Origin)
	}
	if !errors.Is(err, context.Canceled) {
		require.NoError(t, err)
	}
}

type trainingProcess struct {
	*exec.Cmd
	scanner *bufio.Scanner
	output  strings.Builder
}

func startTrainingProcess(t *testing.T, directory, mode string) *trainingProcess {
	t.Helper()
	p := &trainingProcess{Cmd: exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestTrainingProcess$")}
	p.Env = append(os.Environ(), "DEEPUQ_TEST_STORE="+directory, "DEEPUQ_TEST_MODE="+mode)
	stdout, err := p.StdoutPipe()
	require.NoError(t, err)
	p.Stderr, p.scanner = p.Stdout, bufio.NewScanner(stdout)
	require.NoError(t, p.Start())
	return p
}

// readUntil reads up to the expected line, or else to the end.
func (p *trainingProcess) readUntil(expected string) {
	for p.scanner.Scan() {
		if fmt.Fprintln(&p.output, p.scanner.Text()); p.scanner.Text() == expected {
			return
		}
	}
}

// waitForExit returns all output. The process must succeed, or be killed by a signal.
func (p *trainingProcess) waitForExit(t *testing.T) string {
	t.Helper()
	p.readUntil("\n") // No line contains a line break.
	if err := p.Wait(); p.ProcessState.Exited() {
		require.NoError(t, err, p.output.String())
	}
	return p.output.String()
}

func TestKilledRunsResume(t *testing.T) {
	referenceDirectory := t.TempDir()
	runs, err := newRunner(t, referenceDirectory, io.Discard).TrainAll(t.Context(), newResumableCells())
	require.NoError(t, err)
	require.Positive(t, runs[0].Model.Replaced(), "no member died, so restarts are not covered")
	expectedFiles := readStoreFiles(t, referenceDirectory)
	for sig, mode := range map[syscall.Signal]string{syscall.SIGKILL: saveEveryEpoch, syscall.SIGINT: saveOnlyAtExit} {
		t.Run(sig.String(), func(t *testing.T) {
			random, directory := rand.New(rand.NewPCG(1, uint64(sig))), t.TempDir()
			resumedCount := 0
			for killCount := 0; ; {
				process := startTrainingProcess(t, directory, mode)
				if killCount < *signalCount {
					process.readUntil("ready")
					for range random.IntN(12) {
						process.readUntil("epoch")
					}
					time.Sleep(time.Duration(random.IntN(4000)) * time.Microsecond)
					require.NoError(t, process.Process.Signal(sig))
				}
				output := process.waitForExit(t)
				require.NotRegexp(t, "damaged|waiting", output)
				resumedCount += strings.Count(output, "resuming")
				if !strings.Contains(output, runs[0].Key) {
					killCount++
					continue
				}
				requireStoreFiles(t, expectedFiles, directory)
				if killCount == *signalCount {
					break
				}
				directory = t.TempDir()
			}
			assert.Positive(t, resumedCount)
		})
	}
}

func TestConcurrentProcessesTrainEachRunOnce(t *testing.T) {
	directory := t.TempDir()
	var processes []*trainingProcess
	for range 4 {
		processes = append(processes, startTrainingProcess(t, directory, saveEveryEpoch))
	}
	var output string
	for _, process := range processes {
		output += process.waitForExit(t)
	}
	assert.Equal(t, 2, strings.Count(output, string(study.Trained)))
	assert.Equal(t, 6, strings.Count(output, string(study.Stored)))
	assert.NotContains(t, output, "resuming")
}

func TestLockOfAKilledProcessIsReleased(t *testing.T) {
	directory, cells := t.TempDir(), newResumableCells()
	holder := startTrainingProcess(t, directory, blockAfterEpoch)
	holder.readUntil("epoch")
	runner, hasWaited := newRunner(t, directory, io.Discard), false
	runner.Log = func(line string) {
		if strings.Contains(line, "waiting for another process") {
			statuses, err := runner.LookUp(t.Context(), cells[1:])
			assert.True(t, err == nil && statuses[0].Finished, "the unlocked run must be trained before the wait")
			hasWaited = assert.NoError(t, holder.Process.Kill())
		}
	}
	runs, err := runner.TrainAll(t.Context(), cells)
	require.NoError(t, err)
	require.True(t, hasWaited)
	holder.waitForExit(t)
	assert.Equal(t, study.Trained, runs[0].Origin)
}

func TestCancellationDoesNotHideAFailedSave(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "store")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	runner := newRunner(t, directory, io.Discard)
	runner.SaveEvery = time.Hour
	runner.Progress = func(p study.Progress) {
		if done, _ := p.Model.Epochs(); done > 0 && ctx.Err() == nil {
			assert.NoError(t, os.Rename(directory, directory+"-moved"))
			cancel()
		}
	}
	_, err := runner.TrainAll(ctx, newResumableCells()[:1])
	assert.ErrorIs(t, err, store.ErrUnusable)
}
