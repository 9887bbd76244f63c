package widgets

import (
	"cmp"
	"crypto/rand"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/internal/widgetprotocol"
	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/synth"
)

// testTimeout is long, because it expires only in a failing test.
const testTimeout = 2 * time.Minute

var smallCell = study.Cell{Data: synth.Wave, Sigma: 0.1, Members: 2, Epochs: 2, TrainRows: 200, TestRows: 200}

func trainRun(t testing.TB, cell study.Cell) *study.Run {
	t.Helper()
	run, err := study.Train(cell)
	require.NoError(t, err)
	return run
}

func plotLine(title string) figure.Figure {
	return figure.Lines(figure.Axes{Title: title}, figure.Series{Y: []float64{1, 2}})
}

// recordingDisplay stores outputs and failures.
type recordingDisplay struct {
	outputs []output
	indices map[string]int
	err     error
}

// newRecordingDisplay gives a test its own display and run store.
func newRecordingDisplay(t testing.TB) *recordingDisplay {
	t.Setenv("DEEPUQ_STORE", t.TempDir())
	recorder, previous := &recordingDisplay{indices: map[string]int{}}, currentDisplay
	currentDisplay = recorder
	t.Cleanup(func() { currentDisplay = previous })
	return recorder
}

func (d *recordingDisplay) supportsUpdates() bool { return true }
func (d *recordingDisplay) fail(err error)        { d.err = err }

func (d *recordingDisplay) show(displayID string, out output) error {
	displayID = cmp.Or(displayID, rand.Text())
	if index, exists := d.indices[displayID]; exists {
		d.outputs[index] = out
	} else {
		d.indices[displayID] = len(d.outputs)
		d.outputs = append(d.outputs, out)
	}
	return nil
}

func (d *recordingDisplay) joinText() string {
	var texts []string
	for _, out := range d.outputs {
		texts = append(texts, out.text)
	}
	return strings.Join(texts, "\n")
}

// liveExplorer is the hub's end of an explorer's connection.
type liveExplorer struct {
	t       testing.TB
	conn    *widgetprotocol.Conn
	request widgetprotocol.OpenRequest
}

// openLiveExplorer runs cell, which must open one explorer, against a fake hub, and then serves its callbacks.
func openLiveExplorer(t testing.TB, cell func()) *liveExplorer {
	t.Helper()
	directory, err := os.MkdirTemp("", "hub") //nolint:usetesting // A socket's path must be short.
	require.NoError(t, err)
	hubSocketPath = filepath.Join(directory, "socket")
	listener, err := net.Listen("unix", hubSocketPath)
	require.NoError(t, err)
	t.Cleanup(func() {
		hubSocketPath = ""
		require.NoError(t, listener.Close())
		require.NoError(t, os.RemoveAll(directory))
	})

	explorer := &liveExplorer{t: t}
	accepted := make(chan error, 1)
	go func() {
		socket, err := listener.Accept()
		if err == nil {
			explorer.conn = widgetprotocol.NewConn(socket)
			err = explorer.conn.Receive(&explorer.request)
		}
		if err == nil {
			err = explorer.conn.Send(widgetprotocol.OpenReply{Live: true, ModelID: "model"})
		}
		accepted <- err
	}()
	cell()
	require.NoError(t, currentDisplay.(*recordingDisplay).err)
	require.NoError(t, <-accepted)
	require.NoError(t, explorer.conn.SetDeadline(time.Now().Add(testTimeout)))

	served := make(chan struct{})
	go func() {
		defer close(served)
		serveSessions()
	}()
	t.Cleanup(func() {
		require.NoError(t, explorer.conn.Close())
		<-served
	})
	return explorer
}

func (e *liveExplorer) sendEvent(button string, indices ...int) {
	e.t.Helper()
	require.NoError(e.t, e.conn.Send(widgetprotocol.Event{Button: button, Indices: indices}))
}

// waitForUpdate returns the next update that satisfies condition.
func (e *liveExplorer) waitForUpdate(condition func(widgetprotocol.Update) bool) widgetprotocol.Update {
	e.t.Helper()
	for {
		var update widgetprotocol.Update
		require.NoError(e.t, e.conn.Receive(&update))
		if condition(update) {
			return update
		}
	}
}

func (e *liveExplorer) waitForStatus(substring string) widgetprotocol.Update {
	e.t.Helper()
	return e.waitForUpdate(func(update widgetprotocol.Update) bool { return strings.Contains(update.Status, substring) })
}

// setControls selects the options at indices and returns the resulting frame.
func (e *liveExplorer) setControls(indices ...int) widgetprotocol.Frame {
	e.t.Helper()
	e.sendEvent("", indices...)
	update := e.waitForUpdate(func(update widgetprotocol.Update) bool { return update.Status != "Computing…" })
	require.Empty(e.t, update.Status, "indices %v", indices)
	return *update.Frame
}

// visitCorners sets every combination of the controls' first and last options, and returns the last frame.
func (e *liveExplorer) visitCorners() (frame widgetprotocol.Frame) {
	e.t.Helper()
	controls := e.request.Controls
	for corner := range 1 << len(controls) {
		indices := make([]int, len(controls))
		for i, control := range controls {
			indices[i] = (corner >> i & 1) * (len(control.Options) - 1)
		}
		frame = e.setControls(indices...)
	}
	return frame
}

// benchmarkRedraw measures the time from an event of the first control to the arrival of the new frame.
func benchmarkRedraw(b *testing.B, cell func()) {
	explorer := openLiveExplorer(b, cell)
	var indices []int
	for _, control := range explorer.request.Controls {
		indices = append(indices, control.Index)
	}
	for b.Loop() {
		indices[0] = (indices[0] + 1) % len(explorer.request.Controls[0].Options)
		explorer.setControls(indices...)
	}
}
