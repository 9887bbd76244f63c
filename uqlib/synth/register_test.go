package synth

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/internal/valuecodec"
)

func TestBuiltInSpecsRoundTripThroughValueCodec(t *testing.T) {
	expected := append(listBuiltInSpecs(0.1), Spec{Source: galaxies{64}})
	groups, rejected := valuecodec.Partition([]valuecodec.Variable{{Name: "specs", Pointer: &expected}}, 1<<20)
	require.Empty(t, rejected)
	var encoded bytes.Buffer
	require.NoError(t, groups[0].Encode(&encoded))
	var actual []Spec
	require.NoError(t, valuecodec.Decode(encoded.Bytes(), []valuecodec.Variable{{Name: "specs", Pointer: &actual}}))
	require.Len(t, actual, len(expected))
	for i := range expected {
		// Callers compare sources and noises with ==.
		assert.True(t, expected[i] == actual[i], "expected %+v, actual %+v", expected[i], actual[i])
	}
}
