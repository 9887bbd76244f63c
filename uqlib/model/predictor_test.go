package model

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/internal/testkit"
)

func TestRequestedColumnsMatchTheDistribution(t *testing.T) {
	const sampleCount, seed = 2, 7
	m, rows := mustFit(t, generateLineTable(t, 40, 1), Options{}), generateLineTable(t, blockRowCount+50, 2)
	predictions, err := m.Predict(t.Context(), rows, &PredictOptions{
		Quantiles: []float64{0.05, 0.95}, Samples: sampleCount, Seed: seed, Backend: testkit.Open(t, "go"),
	})
	require.NoError(t, err)
	p := predictions[0]
	assert.InDeltaSlice(t, p.Lower, p.QuantileColumns[0], 1e-9)
	assert.InDeltaSlice(t, p.Upper, p.QuantileColumns[1], 1e-9)
	assert.Equal(t, p.Samples(sampleCount, seed, 0), p.SampleColumns)
	pit, err := p.PIT(p.Upper)
	require.NoError(t, err)
	assert.InDelta(t, 0.95, pit[len(pit)-1], 1e-5)

	for expected, options := range map[string]PredictOptions{
		"99 are needed":    {Level: 0.99},
		"-1 samples":       {Samples: -1},
		"probability is 1": {Quantiles: []float64{1}},
		"repeat":           {Quantiles: []float64{0.5, 0.5}},
	} {
		_, err := m.Predict(t.Context(), rows, &options)
		assert.ErrorContains(t, err, expected)
	}
}
