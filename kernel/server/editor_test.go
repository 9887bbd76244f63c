package server

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/kernel/internal/jupyter"
)

func TestCompletionOffsetsCountCodePoints(t *testing.T) {
	t.Parallel()
	k := startKernel(t)
	request := k.send(k.channels.Shell, "complete_request", jupyter.Object{"code": "𝜎 := math.Cbr + 1", "cursor_pos": 13})
	content := string(k.waitForMessage(request, "complete_reply").Content)
	for _, expected := range []string{`"matches":["Cbrt"]`, `"cursor_start":10`, `"cursor_end":13`} {
		assert.Contains(t, content, expected)
	}
}

func TestCheckCompleteness(t *testing.T) {
	for code, expected := range map[string]string{
		"x := 1": "complete", "": "complete", "%ls": "complete", "%%bash\nls\n": "complete",
		"for {": "incomplete", "x := 1 +": "incomplete", "f(1,": "incomplete",
		"s := `a": "incomplete", "%%bash\nls": "incomplete",
		"x := )": "invalid", "1 2": "invalid",
	} {
		assert.Equal(t, expected, checkCompleteness(code)["status"], code)
	}
}
