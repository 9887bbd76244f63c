package widgets

import (
	"net"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/internal/widgetprotocol"
)

func TestQueuedChangesAreCoalescedButClicksAreKept(t *testing.T) {
	hubEnd, cellEnd := net.Pipe()
	sent := []widgetprotocol.Event{
		{Indices: []int{1}}, {Indices: []int{2}, Button: "Start"}, {Indices: []int{3}}, {Indices: []int{4}},
	}
	go func() {
		conn := widgetprotocol.NewConn(hubEnd)
		for event := range slices.Values(sent) {
			assert.NoError(t, conn.Send(event))
		}
		assert.NoError(t, conn.Close())
	}()
	s := &session{conn: widgetprotocol.NewConn(cellEnd)}
	s.receiveEvents()
	assert.Equal(t, []widgetprotocol.Event{sent[1], sent[3]}, s.queue)
}

func TestUnreachableHubIsReported(t *testing.T) {
	recorder := newRecordingDisplay(t)
	hubSocketPath = t.TempDir() + "/missing"
	t.Cleanup(func() { hubSocketPath = "" })
	Interact(func(bool) {}, Checkbox("x"))
	assert.ErrorContains(t, recorder.err, "restart the kernel")
}
