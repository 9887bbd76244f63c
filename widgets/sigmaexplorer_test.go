package widgets

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSigmaExplorerHasFrameForEachRunAndView(t *testing.T) {
	recorder := newRecordingDisplay(t)
	otherSeed, otherSigma := smallCell, smallCell
	otherSeed.Seed = 7
	otherSigma.Sigma = 0.05
	SigmaExplorer(trainRun(t, smallCell), trainRun(t, otherSeed), trainRun(t, otherSigma))
	explorer, frames := decodePrecomputed(t, recorder.outputs[0])

	var options [][]string
	for _, control := range explorer.Controls[:5] {
		options = append(options, control.Options)
	}
	assert.Equal(t, [][]string{{"de"}, {"1d"}, {"output"}, {"0.1", "0.05"}, {"1", "2"}}, options)
	require.Len(t, frames, 6)
	for _, frame := range frames {
		assert.Contains(t, frame.SVG, "σ_y = "+options[3][frame.Indices[3]])
		assert.Contains(t, frame.SVG, []string{"seed 0", "seed 7"}[frame.Indices[4]])
		assert.Contains(t, frame.SVG, []string{"Pooled", "The ensemble"}[frame.Indices[5]])
	}
}
