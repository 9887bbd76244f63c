package widgethub

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/internal/widgetprotocol"
)

func TestModelsOpenAfterThoseTheyReference(t *testing.T) {
	h := newTestHub(t, "")
	_, id := h.runCell("a")
	opened := map[string]bool{}
	for !opened[id] {
		message := <-h.messages
		require.Equal(t, "comm_open", message.Type)
		assert.Equal(t, "jupyter.widget", message.Content["target_name"])
		assert.Equal(t, "2.1.0", message.Metadata["version"])
		children, _ := message.Content["data"].(object)["state"].(object)["children"].([]string)
		for _, child := range children {
			assert.True(t, opened[strings.TrimPrefix(child, "IPY_MODEL_")], child)
		}
		opened[message.Content["comm_id"].(string)] = true
	}
}

func TestUserActionsReachTheCellAndSurviveReload(t *testing.T) {
	h := newTestHub(t, "")
	conn, id := h.runCell("a")
	for _, invalid := range []any{-1, 3, nil, "text"} {
		h.sendData(id+"-control0", object{"method": "update", "state": object{"index": invalid}})
	}
	h.sendData(id+"-control0", object{"method": "update", "state": object{"index": 2}})
	h.sendData(id+"-control1", object{"method": "update", "state": object{"value": true}})
	h.sendData(id+"-button0", object{"method": "custom", "content": object{"event": "click"}})
	for _, expected := range []widgetprotocol.Event{
		{Indices: []int{2, 0}}, {Indices: []int{2, 1}}, {Indices: []int{2, 1}, Button: "Start"},
	} {
		var actual widgetprotocol.Event
		require.NoError(t, conn.Receive(&actual))
		assert.Equal(t, expected, actual)
	}
	echo := h.waitForMessage("comm_msg", id+"-control0")
	assert.Equal(t, "echo_update", echo.Content["data"].(object)["method"])
	assert.JSONEq(t, `{"msg_id":"request"}`, string(echo.ParentHeader))

	frame := widgetprotocol.Frame{Image: widgetprotocol.Image{Data: []byte("second"), Format: "svg+xml"}}
	require.NoError(t, conn.Send(widgetprotocol.Update{Frame: &frame, Status: "<b>"}))
	assert.Equal(t, [][]byte{[]byte("second")}, h.waitForMessage("comm_msg", id+"-image").Buffers)

	states := h.requestStates()
	assert.Equal(t, 2, states[id+"-control0"]["index"])
	assert.Equal(t, true, states[id+"-control1"]["value"])
	assert.Equal(t, []byte("second"), states[id+"-image"]["value"])
	assert.Equal(t, "&lt;b&gt;", states[id+"-status"]["value"])
}

func TestProcessExitLeavesStaticImage(t *testing.T) {
	h := newTestHub(t, "")
	conn, id := h.runCell("a")
	require.NoError(t, conn.Close())
	h.waitForMessage("comm_msg", id)
	h.sendData(id+"-control0", object{"method": "update", "state": object{"index": 2}})

	states := h.requestStates()
	assert.Contains(t, states[id+"-status"]["value"], "process has exited")
	assert.Contains(t, states[id]["_dom_classes"], "deepuq-stopped")
	assert.Equal(t, []byte("first"), states[id+"-image"]["value"])
}
