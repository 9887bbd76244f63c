package synth

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestObserveDoesNotModifyCleanExamples(t *testing.T) {
	clean := Line(0.2)
	noisy, err := Observe(Both, 0.1, 0, clean...)
	require.NoError(t, err)
	assert.Equal(t, Line(0.2), clean)
	assert.NotEqual(t, clean, noisy)
}

func TestObserveRejectsInvalidExamples(t *testing.T) {
	for expected, e := range map[string]Example{
		"has no Source":      {},
		"has 1 input values": {Source: Lines, X: []float64{1}},
	} {
		_, err := Observe(Input, 1, 0, e)
		assertOneLineError(t, err, expected)
	}
}
