package simdbackend

import (
	"testing"

	"github.com/gomlx/compute/gobackend"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestVectorWidthLimit(t *testing.T) {
	if _, err := listInstructionSets(); err != nil {
		t.Skip(err)
	}
	t.Setenv(maxBitsEnvVar, "128")
	set, err := selectInstructionSet()
	require.NoError(t, err)
	assert.Equal(t, 4, set.laneCount)

	t.Setenv(maxBitsEnvVar, "64")
	assert.ErrorContains(t, CheckProcessor(), "DEEPUQ_SIMD_BITS=64")
	plain := gobackend.GetBackend()
	wrapped, ok := Wrap(plain)
	assert.False(t, ok)
	assert.Same(t, plain, wrapped)
}
