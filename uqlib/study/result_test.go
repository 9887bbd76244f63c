package study_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/study"
)

func TestTruthOfAUserDefinedNoiseIsUnknown(t *testing.T) {
	userDefined := newSmallCell()
	userDefined.Inject = uniformNoise{1}
	results, err := study.Results(t.Context(), trainCells(t, newSmallCell(), userDefined))
	require.NoError(t, err)
	assert.InDelta(t, 0.095, results[0].SigmaTrueRMS, 0.005, "selection on y narrows the noise of 0.1")
	assert.True(t, math.IsNaN(results[1].SigmaTrueRMS))
	assert.True(t, math.IsNaN(results[1].ModelRMSE))
}
