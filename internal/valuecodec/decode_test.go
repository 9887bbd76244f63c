package valuecodec

import (
	"image/color"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func encodeVariable(t *testing.T, pointer any) []byte {
	groups, rejected := Partition([]Variable{{"x", pointer}}, testMaxBytes)
	require.Empty(t, rejected)
	return encodeGroup(t, groups[0])
}

func TestDecodeRejectsARedefinedType(t *testing.T) {
	type record struct{ width, height int }
	data := encodeVariable(t, &[]record{{1, 2}})
	{
		type record struct{ height, width int }
		restored := []record{{height: 0, width: 0}}[:0]
		assert.ErrorContains(t, Decode(data, []Variable{{"x", &restored}}), "valuecodec.record has changed")
	}
}

func TestFailedDecodeLeavesNoPartialValue(t *testing.T) {
	data := encodeVariable(t, &[]any{1, color.CMYK{}})
	var restored []any
	assert.ErrorContains(t, Decode(data, []Variable{{"x", &restored}}), "image/color.CMYK")
	assert.Nil(t, restored)
}

func TestDecodeRejectsTruncatedData(t *testing.T) {
	data := encodeVariable(t, &map[string][]int{"a": {1, 2}})
	for length := range data {
		var restored map[string][]int
		require.ErrorIs(t, Decode(data[:length], []Variable{{"x", &restored}}), errCorrupt)
	}
}
