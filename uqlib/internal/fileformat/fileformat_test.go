package fileformat_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deepuq/deepuq/uqlib/internal/fileformat"
)

var format = fileformat.Format{Kind: "test", Version: 2}

const body = "deepuq test 2\n" + `{"arrays":{"a":1,"b":2},"content":"x\ny"}` + "\n" +
	"\x00\x00\x80\x3f" + "\x00\x00\x00\xc0\x00\x00\x00\x3f"

func appendChecksum(body []byte) []byte {
	sum := sha256.Sum256(body)
	return slices.Concat(body, sum[:])
}

func ExampleFormat() {
	format := fileformat.Format{Kind: "note", Version: 1}
	file, _ := format.Encode("hello", fileformat.Arrays{"w": {1, 2}})
	var content string
	arrays, err := format.Decode(file, &content)
	fmt.Println(content, arrays, err)
	_, err = format.Decode(file[:len(file)-1], &content)
	fmt.Println(err)
	// Output:
	// hello map[w:[1 2]] <nil>
	// damaged (its checksum does not match)
}

func TestEncodeWritesDocumentedLayout(t *testing.T) {
	file, err := format.Encode("x\ny", fileformat.Arrays{"b": {-2, 0.5}, "a": {1}})
	require.NoError(t, err)
	assert.Equal(t, appendChecksum([]byte(body)), file)
}

func TestEveryTruncationAndBitFlipIsDetected(t *testing.T) {
	file := appendChecksum([]byte(body))
	for bit := range 8 * len(file) {
		flipped := slices.Clone(file)
		flipped[bit/8] ^= 1 << (bit % 8)
		for _, damaged := range [][]byte{flipped, file[:bit/8]} {
			_, err := format.Decode(damaged, new(string))
			require.ErrorIs(t, err, fileformat.ErrDamaged, "%q", damaged)
		}
	}
}

func TestOtherVersionsAndKinds(t *testing.T) {
	_, err := fileformat.Format{Kind: "test", Version: 3}.Decode(appendChecksum([]byte(body)), new(string))
	require.NoError(t, err)
	for expected, reader := range map[string]fileformat.Format{
		"upgrade": {Kind: "test", Version: 1}, "not a deepuq run file": {Kind: "run", Version: 2},
	} {
		_, err := reader.Decode(appendChecksum([]byte(body)), new(string))
		assert.ErrorContains(t, err, expected)
		assert.NotErrorIs(t, err, fileformat.ErrDamaged)
	}
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		content := rapid.String().Draw(t, "content")
		anyFloat := rapid.Map(rapid.Uint32(), math.Float32frombits)
		arrays := rapid.MapOf(rapid.String(), rapid.SliceOf(anyFloat)).Draw(t, "arrays")
		file, errEncode := format.Encode(content, arrays)
		var actualContent string
		actual, errDecode := format.Decode(file, &actualContent)
		require.NoError(t, errors.Join(errEncode, errDecode))
		require.Equal(t, content, actualContent)
		require.Equal(t, fmt.Sprint(arrays), fmt.Sprint(actual)) // NaN equals itself as text.
	})
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(body))
	f.Add([]byte("deepuq test 1\n" + `{"arrays":{"a":4611686018427387904,"b":-1}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, file := range [][]byte{body, appendChecksum(body)} {
			arrays, err := format.Decode(file, new(any))
			size := 0
			for _, array := range arrays {
				size += 4 * len(array)
			}
			require.LessOrEqual(t, size, len(file))
			if err != nil {
				require.Nil(t, arrays)
				require.NotContains(t, err.Error(), "\n")
			}
		}
	})
}
