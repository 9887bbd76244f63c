package study_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/study"
)

func TestPapersMetricsGiveItsConclusions(t *testing.T) {
	verdicts := study.Desiderata(study.PaperSummaries())
	require.Len(t, verdicts, 2)
	for i, expected := range []study.Verdict{
		{Method: "de", Scales: true, Calibrated: 7, Cells: 12},
		{Method: "der", Scales: true, Calibrated: 2, Cells: 12},
	} {
		assert.Len(t, verdicts[i].Designs, 4)
		verdicts[i].Designs = nil
		assert.Equal(t, expected, verdicts[i])
	}
}

func TestScalingNeedsAnIncreaseOverSeveralLevels(t *testing.T) {
	newLevel := func(sigmaY, mean float64) study.Summary {
		return study.Summary{SigmaY: sigmaY, SigmaMean: mean, Calibrated: true}
	}
	increasing := study.Desiderata([]study.Summary{newLevel(3, 6), newLevel(1, 2)})[0]
	assert.True(t, increasing.Everywhere)
	assert.InDelta(t, 2, increasing.Designs[0].Slope, 1e-12)
	for _, levels := range [][]study.Summary{{newLevel(1, 2), newLevel(2, 1)}, {newLevel(1, 1)}} {
		verdict := study.Desiderata(levels)[0]
		assert.False(t, verdict.Scales)
		assert.False(t, verdict.Everywhere)
	}
}
