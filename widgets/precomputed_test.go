package widgets

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// decodePrecomputed returns the data that the script in out receives.
func decodePrecomputed(t *testing.T, out output) (explorer precomputedExplorer, frames []precomputedFrame) {
	t.Helper()
	_, argument, found := strings.Cut(out.javascript, ")(element, ")
	require.True(t, found)
	require.NoError(t, json.Unmarshal([]byte(strings.TrimSuffix(argument, ");")), &explorer))
	reader, err := gzip.NewReader(bytes.NewReader(explorer.Frames))
	require.NoError(t, err)
	require.NoError(t, json.NewDecoder(reader).Decode(&frames))
	return explorer, frames
}

func TestPrecomputedLabelsCannotEndTheScript(t *testing.T) {
	const label = "</script><b>"
	recorder := newRecordingDisplay(t)
	menu, err := Menu(label, label).bind(reflect.TypeFor[string]())
	require.NoError(t, err)
	require.NoError(t, showPrecomputed([]boundControl{menu}, []precomputedFigure{{[]int{0}, plotLine(label)}}))
	assert.NotContains(t, recorder.outputs[0].javascript, "</script")
	explorer, _ := decodePrecomputed(t, recorder.outputs[0])
	assert.Equal(t, "&lt;/script&gt;&lt;b&gt;", explorer.Controls[0].LabelHTML)
	assert.Equal(t, []string{label}, explorer.Controls[0].Options)
}
