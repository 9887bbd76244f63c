package synth

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseSource(t *testing.T) {
	for _, expected := range append(Sources(), galaxies{64}) {
		actual, err := ParseSource(expected.Name())
		require.NoError(t, err)
		assert.Equal(t, expected, actual)
	}
	actual, err := ParseSource(" 2D")
	require.NoError(t, err)
	assert.Equal(t, Galaxies, actual)
	_, err = ParseSource("3d")
	assertOneLineError(t, err, `"3d": use one of 0d, 2d, 1d`)
	_, err = ParseSource("2d-4")
	assertOneLineError(t, err, "use 32 to 256")
}

func TestParseNoise(t *testing.T) {
	for _, expected := range Noises() {
		actual, err := ParseNoise(expected.Name())
		require.NoError(t, err)
		assert.Equal(t, expected, actual)
	}
	_, err := ParseNoise("")
	assertOneLineError(t, err, "output, input, varying, poisson, heavy, both")
}
