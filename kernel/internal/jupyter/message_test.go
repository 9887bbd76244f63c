package jupyter

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSignatureMatchesRFC4231(t *testing.T) {
	actual := computeSignature([]byte("Jefe"), [][]byte{[]byte("what do ya want "), []byte("for nothing?")})
	assert.Equal(t, "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843", string(actual))
}

func TestDecodeRejectsAlteredAndTruncatedMessages(t *testing.T) {
	key := []byte("key")
	parent := NewMessage("execute_request", Object{})
	parent.Identities = [][]byte{[]byte("peer")}
	expected := NewMessage("stream", Object{"text": "a"}).WithParent(parent)
	frames := expected.encodeFrames(key)
	for index := 1; index < len(frames); index++ {
		altered := slices.Clone(frames)
		altered[index] = append(slices.Clone(frames[index]), ' ')
		_, err := decodeFrames(altered, key)
		assert.Error(t, err, "frame %d altered", index)
		_, err = decodeFrames(frames[:index], key)
		assert.ErrorIs(t, err, errMalformed)
	}
	_, err := decodeFrames(expected.encodeFrames(nil), key)
	assert.ErrorIs(t, err, errSignature)

	expected.Buffers = [][]byte{{1, 2}}
	actual, err := decodeFrames(expected.encodeFrames(key), key)
	require.NoError(t, err)
	assert.Equal(t, expected, actual)
}
