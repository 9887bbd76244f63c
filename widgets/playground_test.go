package widgets

import (
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/internal/widgetprotocol/detach"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/train"
)

func TestPlaygroundStopsResumesAndSavesItsVariable(t *testing.T) {
	newRecordingDisplay(t)
	longCell := smallCell
	longCell.Adjust = func(plan *train.Plan) { plan.Epochs = 100_000 }
	lock := flock.New(filepath.Join(t.TempDir(), "run.lock"))
	saved := make(chan string, 10)
	explorer := openLiveExplorer(t, func() {
		run := Playground(longCell)
		assert.ErrorContains(t, checkRuns(run), "later cell")
		detach.NotifySaved(detach.SavedVariable{Value: run, LockPath: lock.Path(), Save: func() error {
			saved <- run.String()
			return nil
		}})
	})
	isUnlocked := func() bool {
		acquired, err := lock.TryRLock()
		require.NoError(t, err)
		require.NoError(t, lock.Unlock())
		return acquired
	}
	var initial []int
	for _, control := range explorer.request.Controls {
		initial = append(initial, control.Index)
	}

	assert.False(t, isUnlocked())
	explorer.waitForStatus("left")
	explorer.sendEvent(stopButton, initial...)
	explorer.waitForStatus("Stopped and saved")
	assert.Contains(t, <-saved, "2 × 100000 epochs")
	assert.True(t, isUnlocked())

	explorer.sendEvent(startButton, initial...)
	explorer.waitForStatus("resuming")
	assert.False(t, isUnlocked())
	explorer.sendEvent(startButton, 0, 2, 1)
	assert.NotNil(t, explorer.waitForStatus("3 × 2 epochs").Frame)
	<-saved // The training that Start replaced.
	assert.Regexp(t, "output/0.01.*3 × 2 epochs", <-saved)
	assert.True(t, isUnlocked())
}

func TestPlaygroundStaticImageShowsStoredRun(t *testing.T) {
	recorder := newRecordingDisplay(t)
	trainRun(t, smallCell)
	openLiveExplorer(t, func() { Playground(smallCell) }).waitForStatus("loaded from the store")
	assert.Contains(t, recorder.outputs[0].figure.AltText(), "Members")
}

func TestPlaygroundWithoutKernelTrainsBeforeReturning(t *testing.T) {
	recorder := newRecordingDisplay(t)
	run := Playground(smallCell)
	require.NoError(t, recorder.err)
	assert.Equal(t, study.Trained, run.Origin)
	assert.Contains(t, recorder.joinText(), "Static output for σ_y = 0.1, Members = 2, Epochs = 2.")
}
