package simdbackend

import (
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDebugLevels(t *testing.T) {
	for level, expected := range map[string]debugLogger{
		"":  {output: io.Discard},
		"0": {output: io.Discard},
		"1": {output: os.Stderr},
		"2": {output: os.Stderr, listsSteps: true},
	} {
		t.Setenv(debugEnvVar, level)
		assert.Equal(t, expected, newDebugLogger(), "level %q", level)
	}
}
