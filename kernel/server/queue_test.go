package server

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/kernel/internal/jupyter"
)

func TestErrorAbortsTheQueue(t *testing.T) {
	t.Parallel()
	k := startKernel(t)
	failing, queued := k.submit(`panic("failure")`), k.submit("queued := 1")
	assert.Equal(t, "error", k.waitForResult(failing).status)
	assert.Equal(t, cellResult{status: "aborted"}, k.waitForResult(queued))
	assert.Equal(t, "Nothing is defined.", k.mustExecute("%ls"))

	failing = k.send(k.channels.Shell, "execute_request", jupyter.Object{"code": "undefinedName", "stop_on_error": false})
	queued = k.submit("%ls")
	assert.Equal(t, "error", k.waitForResult(failing).status)
	assert.Equal(t, "ok", k.waitForResult(queued).status)
}
