package study_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/internal/fileformat"
	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/store"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

// The first release wrote testdata/store-v1: seed 0 is finished, and seed 1 has two of its four epochs.
func TestRunsUnderLegacyKeysLoadAndResume(t *testing.T) {
	directory := t.TempDir()
	require.NoError(t, os.CopyFS(directory, os.DirFS("testdata/store-v1")))
	cell := study.Cell{
		Method: method.Evidential{Lambda: 0.05}, Data: synth.Wave, Sigma: 0.1, Recipe: train.Paper, Epochs: 4,
		TrainRows: 200, ValidationRows: 30, TestRows: 3, Adjust: func(p *train.Plan) { p.Hidden = []int{8} },
	}
	require.NoFileExists(t, filepath.Join(directory, computeKey(t, cell)+store.Extension))
	var log strings.Builder
	runner := newRunner(t, directory, &log)
	run, err := runner.Train(t.Context(), cell)
	require.NoError(t, err)
	assert.Equal(t, study.Stored, run.Origin)
	testkit.RequireClose(t, []float64{-1.0173018, 0.3396431, 0.6066446}, run.Mean, 1e-4)

	cell.Seed = 1
	for _, expected := range []study.Origin{study.Trained, study.Stored} {
		run, err = runner.Train(t.Context(), cell)
		require.NoError(t, err)
		assert.Equal(t, expected, run.Origin)
	}
	assert.Contains(t, log.String(), "resuming with 2 of")
}

func TestDamagedRunIsQuarantinedAndTrainedAgain(t *testing.T) {
	directory, cell := t.TempDir(), newResumableCells()[0]
	other := cell
	other.Sigma = 0.2
	runs, err := newRunner(t, directory, io.Discard).TrainAll(t.Context(), []study.Cell{cell, other})
	require.NoError(t, err)
	expectedFiles, name := readStoreFiles(t, directory), runs[0].Key+store.Extension
	flipped := []byte(expectedFiles[name])
	flipped[len(flipped)-40] ^= 1
	for damage, content := range map[string]string{
		"empty":       "",
		"truncated":   expectedFiles[name][:len(flipped)/2],
		"flipped bit": string(flipped),
		"another run": expectedFiles[runs[1].Key+store.Extension],
	} {
		t.Run(damage, func(t *testing.T) {
			require.NoError(t, os.WriteFile(filepath.Join(directory, name), []byte(content), 0o666))
			var log strings.Builder
			runner := newRunner(t, directory, &log)
			run, err := runner.LoadCheckpoint(t.Context(), cell)
			require.NoError(t, err)
			assert.Nil(t, run)
			_, err = runner.Train(t.Context(), cell)
			require.NoError(t, err)
			assert.Regexp(t, "damaged.*training it again", log.String())
			quarantined, _ := filepath.Glob(filepath.Join(directory, "*.damaged"))
			require.Len(t, quarantined, 1)
			assert.Equal(t, content, readStoreFiles(t, directory)[filepath.Base(quarantined[0])])
			require.NoError(t, os.Remove(quarantined[0]))
			requireStoreFiles(t, expectedFiles, directory)
		})
	}
}

func TestRunInANewerFormatIsNotReplaced(t *testing.T) {
	directory, cell := t.TempDir(), newSmallCell()
	name := computeKey(t, cell) + store.Extension
	content, err := fileformat.Format{Kind: "run", Version: 1000}.Encode("unknown content", nil)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(directory, name), content, 0o666))
	_, err = newRunner(t, directory, io.Discard).Train(t.Context(), cell)
	assert.Regexp(t, name+".*version 1000.*upgrade", err)
	requireStoreFiles(t, map[string]string{name: string(content)}, directory)
}
