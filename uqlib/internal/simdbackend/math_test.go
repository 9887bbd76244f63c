package simdbackend

import (
	"math"
	"testing"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func convertBool(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// functionCase pairs an operation with its float64 reference.
type functionCase struct {
	operation func(*Node) *Node
	reference func(float64) float64
	// absoluteTolerance adds to the relative tolerance, and maxArgument, if set, excludes larger finite inputs.
	absoluteTolerance, maxArgument float64
}

func newComparisonCase(operation func(x, y *Node) *Node, reference func(float64) bool) functionCase {
	return functionCase{
		operation: func(x *Node) *Node { return operation(x, OnesLike(x)) },
		reference: func(x float64) float64 { return convertBool(reference(x)) },
	}
}

var functionCases = map[string]functionCase{
	"Log":      {operation: Log, reference: math.Log},
	"Log1p":    {operation: Log1p, reference: math.Log1p},
	"Exp":      {operation: Exp, reference: math.Exp},
	"Expm1":    {operation: Expm1, reference: math.Expm1},
	"Sqrt":     {operation: Sqrt, reference: math.Sqrt},
	"Rsqrt":    {operation: Rsqrt, reference: func(x float64) float64 { return 1 / math.Sqrt(x) }},
	"Abs":      {operation: Abs, reference: math.Abs},
	"Logistic": {operation: Logistic, reference: func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }},
	"Tanh":     {operation: Tanh, reference: math.Tanh},
	"Erf":      {operation: Erf, reference: math.Erf, absoluteTolerance: 1e-6},
	"Sin":      {operation: Sin, reference: math.Sin, absoluteTolerance: 1e-6, maxArgument: 1e5},
	"Cos":      {operation: Cos, reference: math.Cos, absoluteTolerance: 1e-6, maxArgument: 1e5},
	"Pow": {
		operation: func(x *Node) *Node { return PowScalar(x, 0.25) },
		reference: func(x float64) float64 { return math.Pow(x, 0.25) },
	},
	"Max": {
		operation: func(x *Node) *Node { return Max(x, OnesLike(x)) },
		reference: func(x float64) float64 { return max(x, 1) },
	},
	"Min": {
		operation: func(x *Node) *Node { return Min(OnesLike(x), x) },
		reference: func(x float64) float64 { return min(x, 1) },
	},
	"Clamp": {
		operation: func(x *Node) *Node { return Clip(x, ZerosLike(x), OnesLike(x)) },
		reference: func(x float64) float64 { return min(max(x, 0), 1) },
	},
	"Sign": {operation: Sign, reference: func(x float64) float64 {
		if x == 0 || math.IsNaN(x) {
			return x
		}
		return math.Copysign(1, x)
	}},
	"IsFinite": {
		operation: IsFinite,
		reference: func(x float64) float64 { return convertBool(math.Abs(x) < math.Inf(1)) },
	},
	"IsNaN": {operation: IsNaN, reference: func(x float64) float64 { return convertBool(math.IsNaN(x)) }},

	"Equal":          newComparisonCase(Equal, func(x float64) bool { return x == 1 }),
	"NotEqual":       newComparisonCase(NotEqual, func(x float64) bool { return x != 1 }),
	"LessThan":       newComparisonCase(LessThan, func(x float64) bool { return x < 1 }),
	"LessOrEqual":    newComparisonCase(LessOrEqual, func(x float64) bool { return x <= 1 }),
	"GreaterThan":    newComparisonCase(GreaterThan, func(x float64) bool { return x > 1 }),
	"GreaterOrEqual": newComparisonCase(GreaterOrEqual, func(x float64) bool { return x >= 1 }),
}

func TestFunctionAccuracy(t *testing.T) {
	const relativeTolerance, flushThreshold = 1e-6, 1e-37
	infinity := float32(math.Inf(1))
	inputs := []float32{
		0, 1, -1, 1e-40, 1e-20, -1e-9, 3e38, infinity, -infinity, float32(math.NaN()), 200, -200, 88.7, 88.8, -85, -88,
	}
	for x := -20.0; x < 20; x += 0.0137 {
		inputs = append(inputs, float32(x), float32(math.Exp(x)))
	}
	runOnEachInstructionSet(t, func(t *testing.T, set *instructionSet) {
		for name, c := range functionCases {
			outputs, _ := evaluateWithKernels(t, set, func(inputs []*Node) []*Node {
				return []*Node{ConvertDType(c.operation(inputs[0]), dtypes.Float32)}
			}, tensors.FromValue(inputs))
			for i, actual := range outputs[0] {
				x := float64(inputs[i])
				if c.maxArgument > 0 && math.Abs(x) > c.maxArgument && !math.IsInf(x, 0) {
					continue
				}
				expected := float64(float32(c.reference(x)))
				if math.IsInf(expected, 0) {
					require.Equal(t, expected, float64(actual), "%s(%v)", name, x)
					continue
				}
				tolerance := relativeTolerance*math.Abs(expected) + c.absoluteTolerance + flushThreshold
				require.InDelta(t, expected, actual, tolerance, "%s(%v)", name, x)
			}
		}
	})
}

func TestSoftmaxIsDecomposed(t *testing.T) {
	runOnEachInstructionSet(t, func(t *testing.T, set *instructionSet) {
		actual, _ := evaluateWithKernels(t, set, func(inputs []*Node) []*Node { return []*Node{Softmax(inputs[0], 1)} },
			tensors.FromValue([][]float32{{0, float32(math.Log(3))}, {500, 500}}))
		assert.InDeltaSlice(t, []float32{0.25, 0.75, 0.5, 0.5}, actual[0], 1e-6)
	})
}
