package widgethub

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOtherCommsAreLeftToGoNB(t *testing.T) {
	h := newTestHub(t, "")
	h.requestStates()
	h.sendComm("comm_close", object{"comm_id": "control"})
	for _, content := range []string{`{"comm_id":"x","target_name":"gonb_comm"}`, `{"comm_id":"control"}`, `{`} {
		assert.False(t, h.OwnsComm([]byte(content)), content)
	}
}

func TestMessagesToModelsOfEarlierKernelsAreIgnored(t *testing.T) {
	h := newTestHub(t, "")
	h.sendData("deepuq-OLD-control0", object{"method": "update", "state": object{"index": 1}})
	assert.Empty(t, h.messages)
}
