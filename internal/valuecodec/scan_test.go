package valuecodec

import (
	"context"
	"image"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUnsupportedValuesAreRejected(t *testing.T) {
	file, err := os.Open(os.DevNull)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, file.Close()) })
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	type options struct{ callback func() }

	for expected, pointer := range map[string]any{
		"it holds a channel": new(map[string][]chan int{"a": {make(chan int)}}),
		"an open file":       &file,
		"in the field valuecodec.options.callback":  &options{cancel},
		"of the unexported type *context.cancelCtx": &ctx,
		"sentinel error":    new(io.ErrNoProgress),
		"an unsafe pointer": new(struct{ any }{reflect.ValueOf(file).UnsafePointer()}),
	} {
		Register(reflect.ValueOf(file).UnsafePointer())
		number := 1
		groups, rejected := Partition([]Variable{{"bad", pointer}, {"good", &number}}, testMaxBytes)
		assert.ErrorContains(t, rejected["bad"], expected)
		require.Len(t, groups, 1)
		assert.Equal(t, []Member{{Name: "good"}}, groups[0].Members)
	}
}

func TestSizeLimitCountsSharedMemoryOnce(t *testing.T) {
	const maxBytes = 1 << 20
	array := make([]byte, maxBytes/2)
	windows := [][]byte{array[:10], array[5:], array[: len(array)-1 : len(array)-1]}
	large := make([]byte, maxBytes+1)
	text := []string{strings.Repeat("x", maxBytes+1)}
	_, rejected := Partition([]Variable{{"windows", &windows}, {"large", &large}, {"text", &text}}, maxBytes)
	assert.Equal(t, map[string]error{"large": &SizeError{maxBytes}, "text": &SizeError{maxBytes}}, rejected)
}

func TestMemberListsItsDependencies(t *testing.T) {
	values := []any{1, []*image.Point{{}}, io.EOF}
	groups, _ := Partition([]Variable{{"values", &values}}, testMaxBytes)
	require.Len(t, groups, 1)
	assert.Equal(t, []Member{{"values", []string{"image.Point"}, []string{"io.EOF"}}}, groups[0].Members)
}
