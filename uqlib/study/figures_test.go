package study_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/study"
)

func TestViewSamplesARun(t *testing.T) {
	cell := study.PaperCells()[2]
	userDefined := newSmallCell()
	userDefined.Inject = uniformNoise{1}
	runs := trainCells(t, cell, userDefined)
	require.Equal(t, runs[0].Cell.Name(), runs[1].Cell.Name())

	pooled, err := study.View{Paper: true, Truth: true}.Sample(t.Context(), runs[0])
	require.NoError(t, err)
	assert.Len(t, pooled.Values, 10*10_000)
	assert.Equal(t, 0.0961, pooled.PaperMean)
	assert.InDelta(t, 0.095, pooled.TrueRMS, 0.005)
	ensemble, err := study.View{Ensemble: true}.Sample(t.Context(), runs[0])
	require.NoError(t, err)
	assert.Equal(t, runs[0].SigmaAleatoric, ensemble.Values)
	assert.Zero(t, ensemble.PaperMean)

	other, err := study.View{Paper: true, Truth: true}.Sample(t.Context(), runs[1])
	require.NoError(t, err)
	assert.Zero(t, other.PaperMean, "a user-defined noise is not the paper's, whatever its name")
	assert.Zero(t, other.TrueRMS)
}

func TestFigure2PoolsSeeds(t *testing.T) {
	first, second := newSmallCell(), newSmallCell()
	second.Seed = 1
	runs := trainCells(t, first, second)
	actual, err := study.Figure2(t.Context(), runs, study.View{PoolSeeds: true})
	require.NoError(t, err)
	sample := runs[0].SigmaSample()
	sample.Panel += ", 2 members, 2 seeds pooled"
	sample.Values = append(sample.Values, runs[1].PooledSigmaAleatoric()...)
	assert.Equal(t, figure.SigmaAl(sample), actual)
}
