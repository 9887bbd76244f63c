package widgets

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunCallbackTruncatesPrintedText(t *testing.T) {
	outputs, err := runCallback(func() { fmt.Print(strings.Repeat("x", maxPrintedBytes+1_000_000)) })
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat("x", maxPrintedBytes)+"… (1000000 more bytes)", outputs[0].text)
}

func TestRunCallbackRestoresOutputAfterPanic(t *testing.T) {
	recorder, stdout := newRecordingDisplay(t), os.Stdout
	assert.PanicsWithValue(t, "failure", func() { _, _ = runCallback(func() { panic("failure") }) })
	assert.Same(t, stdout, os.Stdout)
	assert.Same(t, recorder, currentDisplay)
}
