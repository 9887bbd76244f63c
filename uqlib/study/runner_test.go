package study_test

import (
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

func TestRunIsTrainedOnceAndThenLoaded(t *testing.T) {
	runner, cell := newRunner(t, t.TempDir(), io.Discard), newSmallCell()
	trainRun := func(expected study.Origin) *study.Run {
		run, err := runner.Train(t.Context(), cell)
		require.NoError(t, err)
		assert.Equal(t, expected, run.Origin)
		return run
	}
	trained := trainRun(study.Trained)
	assert.Equal(t, trained.Predictions, trainRun(study.Stored).Predictions)
	cell.Epochs++
	trainRun(study.Trained)
}

func TestEqualExperimentsAreTrainedOnce(t *testing.T) {
	var log strings.Builder
	var lastFraction float64
	runner := newRunner(t, t.TempDir(), &log)
	runner.Progress = func(p study.Progress) { lastFraction = p.Fraction }
	runs, err := runner.TrainAll(t.Context(), slices.Repeat([]study.Cell{newSmallCell()}, 3))
	require.NoError(t, err)
	for i, expected := range []study.Origin{study.Trained, study.Stored, study.Stored} {
		assert.Equal(t, expected, runs[i].Origin)
		assert.Equal(t, runs[0].SigmaTotal, runs[i].SigmaTotal)
	}
	assert.Equal(t, 1.0, lastFraction)
	assert.NotContains(t, log.String(), "waiting")
}

func TestInvalidExperimentsAreRefusedBeforeAnyTraining(t *testing.T) {
	for expected, cell := range map[string]study.Cell{
		"-0.1": {Sigma: -0.1}, "NaN": {Sigma: math.NaN()}, "-1": {Members: -1}, `"best"`: {Recipe: "best"},
		"pixels": {Inject: synth.Poisson, Sigma: 0.1},
	} {
		directory := t.TempDir()
		_, err := study.Runner{Store: directory}.TrainAll(t.Context(), []study.Cell{newSmallCell(), cell})
		assert.ErrorContains(t, err, expected)
		assert.Empty(t, readStoreFiles(t, directory))
	}
}

func TestSeveralFailuresGiveOneError(t *testing.T) {
	grid := study.Grid{Data: []synth.Source{synth.Wave}, Injects: []synth.Noise{synth.Output}, Sigmas: []float64{0.1}}
	grid.Seeds = []uint64{0, 1}
	cells := grid.Cells(study.Cell{Recipe: train.Paper, Adjust: func(p *train.Plan) { p.Rate = 1e30 }})
	directory := t.TempDir()
	_, err := newRunner(t, directory, io.Discard).TrainAll(t.Context(), cells)
	require.ErrorIs(t, err, train.ErrFailed)
	assert.Regexp(t, `^der?/1d/output/0.1: .*diverged.*$`, err.Error())
	assert.Empty(t, readStoreFiles(t, directory))
}
