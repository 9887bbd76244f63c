package widgets

import (
	"os"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/study"
)

func TestStoredRunShowsNoProgress(t *testing.T) {
	recorder := newRecordingDisplay(t)
	trained, err := Train(smallCell)
	require.NoError(t, err)
	stored, err := Train(smallCell)
	require.NoError(t, err)
	require.Len(t, recorder.outputs, 1)
	assert.Regexp(t, `Trained in \d`, recorder.outputs[0].text)
	assert.Empty(t, recorder.outputs[0].html)

	ShowOrigins(trained, stored, stored)
	assert.Contains(t, recorder.joinText(), "2 runs loaded from the store, 1 run trained now (backend: ")
}

func TestInterruptSavesCheckpointAndFailsTheCell(t *testing.T) {
	recorder := newRecordingDisplay(t)
	longCell := smallCell
	longCell.Epochs = 100_000
	interrupt := sync.OnceFunc(func() { assert.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGINT)) })
	_, err := TrainWith(study.Runner{Progress: func(study.Progress) { interrupt() }}, longCell)
	assert.ErrorIs(t, err, ErrInterrupted)
	assert.ErrorIs(t, recorder.err, ErrInterrupted)
	assert.Regexp(t, `Stopped at \d+%\.\nFigure`, recorder.joinText())

	checkpoint, err := study.Runner{}.LoadCheckpoint(t.Context(), longCell)
	require.NoError(t, err)
	assert.NotNil(t, checkpoint)
}
