package simdbackend

import (
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOutputReusesOnlyADonatedBuffer(t *testing.T) {
	runOnEachInstructionSet(t, func(t *testing.T, set *instructionSet) {
		b, _ := newLoggingBackend(set)
		shape := shapes.Make(dtypes.Float32, 2)
		builder := b.Builder("negate")
		x, err := builder.Main().Parameter("x", shape, nil)
		require.NoError(t, err)
		y, err := builder.Main().Neg(x)
		require.NoError(t, err)
		require.NoError(t, builder.Main().Return([]compute.Value{y}, nil))
		compiled, err := builder.Compile()
		require.NoError(t, err)

		input, err := b.BufferFromFlatData(0, []float32{1, 2}, shape)
		require.NoError(t, err)
		for _, isDonated := range []bool{false, true} {
			outputs, err := compiled.Execute([]compute.Buffer{input}, []bool{isDonated}, 0)
			require.NoError(t, err)
			actual, err := outputs[0].Data()
			require.NoError(t, err)
			assert.Equal(t, []float32{-1, -2}, actual)
			assert.Equal(t, isDonated, unwrapBuffer(outputs[0]) == unwrapBuffer(input))
		}
	})
}
