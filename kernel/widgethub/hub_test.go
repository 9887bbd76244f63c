package widgethub

import (
	"encoding/json"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/internal/widgetprotocol"
)

const testTimeout = time.Minute

var testRequest = widgetprotocol.OpenRequest{
	Controls: []widgetprotocol.Control{
		{Kind: widgetprotocol.Slider, LabelHTML: "x", Options: []string{"0.1", "0.2", "0.3"}, Index: 1},
		{Kind: widgetprotocol.Checkbox, LabelHTML: "Log", Options: []string{"false", "true"}},
	},
	Buttons: []string{"Start"},
	Frame:   widgetprotocol.Frame{Image: widgetprotocol.Image{Data: []byte("first"), Format: "svg+xml", Width: 300}},
}

// testHub is a hub with the messages that it has published.
type testHub struct {
	*Hub
	t        *testing.T
	messages chan Message
}

func newTestHub(t *testing.T, notebookPath string) *testHub {
	directory, err := os.MkdirTemp("", "hub") //nolint:usetesting // A socket's path must be short.
	require.NoError(t, err)
	h := &testHub{t: t, messages: make(chan Message, 10_000)}
	h.Hub, err = New(
		Options{Directory: directory, NotebookPath: notebookPath, Publish: func(m Message) { h.messages <- m }},
	)
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = h.Close() // Some tests have closed it.
		assert.NoError(t, os.Remove(directory), "the socket must be removed")
	})
	return h
}

// connect opens an explorer as a cell's process does.
func (h *testHub) connect() (*widgetprotocol.Conn, widgetprotocol.OpenReply) {
	socket, err := net.Dial("unix", strings.TrimPrefix(h.Environ()[0], widgetprotocol.SocketVariable+"="))
	require.NoError(h.t, err)
	h.t.Cleanup(func() { _ = socket.Close() })
	require.NoError(h.t, socket.SetDeadline(time.Now().Add(testTimeout)))
	conn := widgetprotocol.NewConn(socket)
	require.NoError(h.t, conn.Send(testRequest))
	var reply widgetprotocol.OpenReply
	require.NoError(h.t, conn.Receive(&reply))
	return conn, reply
}

// runCell opens an explorer in an interactive cell, and returns its connection and model ID.
func (h *testHub) runCell(cellID string) (*widgetprotocol.Conn, string) {
	h.StartCell(Cell{ID: cellID, Interactive: true})
	defer h.EndCell()
	conn, reply := h.connect()
	require.True(h.t, reply.Live)
	return conn, reply.ModelID
}

func (h *testHub) sendComm(messageType string, content object) {
	encoded, err := json.Marshal(content)
	require.NoError(h.t, err)
	require.True(h.t, h.OwnsComm(encoded))
	h.HandleComm(messageType, []byte(`{"msg_id":"request"}`), encoded)
}

func (h *testHub) sendData(commID string, data object) {
	h.sendComm("comm_msg", object{"comm_id": commID, "data": data})
}

// waitForMessage discards messages until one has the given type and comm ID.
func (h *testHub) waitForMessage(messageType, commID string) Message {
	for {
		select {
		case message := <-h.messages:
			if message.Type == messageType && message.Content["comm_id"] == commID {
				return message
			}
		case <-time.After(testTimeout):
			require.FailNow(h.t, "timeout", "no %s for %s", messageType, commID)
		}
	}
}

// requestStates does what a front end does when it connects, and returns each model's state with its buffers.
func (h *testHub) requestStates() map[string]object {
	h.sendComm("comm_open", object{"comm_id": "control", "target_name": controlTarget})
	h.sendData("control", object{"method": "request_states"})
	reply := h.waitForMessage("comm_msg", "control")
	data := reply.Content["data"].(object)
	states := map[string]object{}
	for id, entry := range data["states"].(object) {
		states[id] = entry.(object)["state"].(object)
	}
	for i, path := range data["buffer_paths"].([][]string) {
		require.Equal(h.t, "state", path[1])
		states[path[0]][path[2]] = reply.Buffers[i]
	}
	return states
}

func assertDisconnected(t *testing.T, conn *widgetprotocol.Conn) {
	t.Helper()
	assert.ErrorIs(t, conn.Receive(&widgetprotocol.Event{}), io.EOF)
}

func TestNonInteractiveCellGetsNoModels(t *testing.T) {
	h := newTestHub(t, "")
	h.StartCell(Cell{ID: "a"})
	conn, reply := h.connect()
	assert.False(t, reply.Live)
	assertDisconnected(t, conn)
	assert.Empty(t, h.messages)
}

func TestWarningUntilFrontEndShowsWidgetSupport(t *testing.T) {
	h := newTestHub(t, "")
	h.StartCell(Cell{Interactive: true})
	_, reply := h.connect()
	assert.Contains(t, reply.Warning, "jupyterlab_widgets")
	h.requestStates()
	_, reply = h.connect()
	assert.Empty(t, reply.Warning)
}

func TestRerunOrDeletedCellClosesOnlyItsExplorers(t *testing.T) {
	h := newTestHub(t, "")
	rerunConn, rerunID := h.runCell("rerun")
	deletedConn, deletedID := h.runCell("deleted")
	_, keptID := h.runCell("kept")
	_, anonymousID := h.runCell("")
	h.StartCell(Cell{ID: "rerun"})
	h.StartCell(Cell{DeletedIDs: []string{"deleted"}})

	assertDisconnected(t, rerunConn)
	assertDisconnected(t, deletedConn)
	h.waitForMessage("comm_close", rerunID)
	h.waitForMessage("comm_close", deletedID)
	comms := h.CommInfo(widgetTarget)
	assert.Contains(t, comms, keptID)
	assert.Contains(t, comms, anonymousID)
	assert.NotContains(t, comms, rerunID)
	assert.Empty(t, h.CommInfo("other"))
}

func TestLimitStopsLeastRecentlyUsedExplorer(t *testing.T) {
	h := newTestHub(t, "")
	_, usedID := h.runCell("")
	unusedConn, unusedID := h.runCell("")
	for range MaxLiveExplorers - 2 {
		h.runCell("")
	}
	h.sendData(usedID+"-control0", object{"method": "update", "state": object{"index": 2}})
	h.runCell("")

	assertDisconnected(t, unusedConn)
	states := h.requestStates()
	assert.Contains(t, states[unusedID+"-status"]["value"], "at most 32 explorers are live")
	assert.Empty(t, states[usedID+"-status"]["value"])
}

func TestStoredStateIsBounded(t *testing.T) {
	h := newTestHub(t, "")
	h.runCell("")
	modelsPerExplorer := len(h.CommInfo(""))
	for range maxExplorers + 5 {
		h.runCell("")
	}
	assert.Len(t, h.CommInfo(""), maxExplorers*modelsPerExplorer)
}

func TestCloseStopsExplorers(t *testing.T) {
	h := newTestHub(t, "")
	conn, id := h.runCell("a")
	require.NoError(t, h.Close())
	assertDisconnected(t, conn)
	assert.Equal(t, restartNotice, h.requestStates()[id+"-status"]["value"])
}
