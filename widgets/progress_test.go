package widgets

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestProgressTaskUpdatesOneOutput(t *testing.T) {
	for expected, err := range map[string]error{"Fitting took 0.5 s.": nil, "Fitting stopped at 40%.": errors.New("x")} {
		recorder := newRecordingDisplay(t)
		synctest.Test(t, func(t *testing.T) {
			task := startProgressTask("Fitting")
			task.Update(0.1, "fold 1")
			task.Update(0.4, "<fold 2>")
			time.Sleep(progressInterval)
			synctest.Wait()
			assert.Equal(t, "Fitting: 40%, <fold 2>", recorder.joinText())
			assert.Contains(t, recorder.outputs[0].html, "&lt;fold 2&gt;")
			task.Finish(err)
			assert.Equal(t, []output{{text: expected}}, recorder.outputs)
		})
	}
}

func TestShortProgressTaskShowsNothing(t *testing.T) {
	recorder := newRecordingDisplay(t)
	synctest.Test(t, func(*testing.T) {
		task := startProgressTask("Fitting")
		task.Update(1, "done")
		task.Finish(nil)
	})
	assert.Empty(t, recorder.outputs)
}
