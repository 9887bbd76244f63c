package simdbackend

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/gobackend"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var _ = flag.Set("rapid.seed", "1")

type graphFunc = func(inputs []*Node) []*Node

// newLoggingBackend returns a backend for one instruction set, and its debug log.
func newLoggingBackend(set *instructionSet) (*backend, *strings.Builder) {
	log := &strings.Builder{}
	return &backend{Backend: gobackend.GetBackend(), set: set, logger: debugLogger{log, true}}, log
}

// runOnEachInstructionSet runs a subtest for each instruction set that the processor supports.
func runOnEachInstructionSet(t *testing.T, test func(*testing.T, *instructionSet)) {
	sets, err := listInstructionSets()
	if err != nil {
		t.Skip(err)
	}
	for _, set := range sets {
		t.Run(set.name, func(t *testing.T) { test(t, set) })
	}
}

func checkOnEachInstructionSet(t *testing.T, property func(*rapid.T, *instructionSet)) {
	runOnEachInstructionSet(t, func(t *testing.T, set *instructionSet) {
		rapid.Check(t, func(t *rapid.T) { property(t, set) })
	})
}

// evaluateGraph returns the outputs of the second of two executions, whose arena holds stale values.
func evaluateGraph(t require.TestingT, b compute.Backend, build graphFunc, inputs ...*tensors.Tensor) [][]float32 {
	exec, err := NewExec(b, build)
	require.NoError(t, err)
	defer exec.Finalize()
	var outputs []*tensors.Tensor
	for range 2 {
		var arguments []any
		for _, input := range inputs {
			clone, err := input.LocalClone()
			require.NoError(t, err)
			arguments = append(arguments, clone)
		}
		outputs, err = exec.Call(arguments...)
		require.NoError(t, err)
	}
	values := make([][]float32, len(outputs))
	for i, output := range outputs {
		values[i] = tensors.MustCopyFlatData[float32](output)
	}
	return values
}

// evaluateWithKernels fails if the graph falls back to the Go backend. It also returns the debug log.
func evaluateWithKernels(
	t require.TestingT, set *instructionSet, build graphFunc, inputs ...*tensors.Tensor,
) (outputs [][]float32, log string) {
	b, logBuffer := newLoggingBackend(set)
	outputs = evaluateGraph(t, b, build, inputs...)
	require.NotContains(t, logBuffer.String(), "falls back")
	return outputs, logBuffer.String()
}

// newRandomTensors returns multiples of ¼ in [−2, 2], whose sums and products are exact in any order.
func newRandomTensors(seed uint64, inputDims ...[]int) (inputs []*tensors.Tensor) {
	random := rand.New(rand.NewPCG(seed, 0))
	for _, dims := range inputDims {
		values := make([]float32, countElements(dims))
		for i := range values {
			values[i] = float32(random.IntN(17)-8) / 4
		}
		inputs = append(inputs, tensors.FromFlatDataAndDimensions(values, dims...))
	}
	return inputs
}

// requireEqualToPlain compares the kernels with the Go backend on random inputs.
func requireEqualToPlain(t *rapid.T, set *instructionSet, build graphFunc, inputDims ...[]int) {
	inputs := newRandomTensors(rapid.Uint64().Draw(t, "seed"), inputDims...)
	actual, log := evaluateWithKernels(t, set, build, inputs...)
	require.Equal(t, evaluateGraph(t, gobackend.GetBackend(), build, inputs...), actual, log)
}

func drawSize(t *rapid.T, label string, maxSize int) int {
	return rapid.IntRange(1, maxSize).Draw(t, label)
}

func TestFallbackNamesTheOperation(t *testing.T) {
	runOnEachInstructionSet(t, func(t *testing.T, set *instructionSet) {
		for reason, operation := range map[string]func(*Node) *Node{
			"no kernel for Floor": Floor,
			"no kernel for ConvertDType with inputs [(Float32)[2]] and result (Int32)[2]": func(x *Node) *Node {
				return ConvertDType(ConvertDType(SubScalar(x, 0.5), dtypes.Int32), dtypes.Float32)
			},
		} {
			b, log := newLoggingBackend(set)
			build := func(inputs []*Node) []*Node { return []*Node{AddScalar(operation(inputs[0]), 1)} }
			assert.Equal(t, [][]float32{{2, -1}}, evaluateGraph(t, b, build, tensors.FromValue([]float32{1.5, -1.5})))
			assert.Contains(t, log.String(), "falls back to the plain Go backend: "+reason+"\n")
		}
	})
}

func TestUnusedOperationDoesNotCauseFallback(t *testing.T) {
	runOnEachInstructionSet(t, func(t *testing.T, set *instructionSet) {
		actual, log := evaluateWithKernels(t, set, func(inputs []*Node) []*Node {
			Neg(Floor(inputs[0]))
			return []*Node{Neg(inputs[0])}
		}, tensors.FromValue([]float32{1.5}))
		assert.Equal(t, [][]float32{{-1.5}}, actual)
		assert.Contains(t, log, "compiled for "+set.name+": 2 steps")
	})
}
