package method

import (
	"fmt"
	"math"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/deepuq/deepuq/uqlib/backend"
)

// LossAt evaluates a method's loss at the start of training, in the paper's parametrisation, for
// raw outputs given as [output][example]. It also returns the gradient of each example's loss
// with respect to them. A nil backend means the default.
func LossAt(
	b *backend.Backend, m Method, raw [][]float64, y []float64,
) (loss []float64, gradient [][]float64, err error) {
	if b, err = backend.OrDefault(b); err != nil {
		return nil, nil, err
	}
	if outputs := m.Describe().Outputs; len(raw) != outputs {
		return nil, nil, fmt.Errorf("method %q takes %d raw outputs, not %d", m.Describe().Name, outputs, len(raw))
	}
	var arguments []any
	for _, column := range append([][]float64{y}, raw...) {
		if len(column) != len(y) || len(y) == 0 {
			return nil, nil, fmt.Errorf("a raw output has %d values, expected %d and at least 1", len(column), len(y))
		}
		arguments = append(arguments, tensors.FromFlatDataAndDimensions(convertFloats[float32](column), 1, len(y), 1))
	}
	exec, err := NewExec(b.Compute, func(in []*Node) []*Node {
		loss := m.Loss(Head{Raw: in[1:], Progress: ZerosLike(in[0]), Parametrisation: PaperParametrisation}, in[0])
		return append(autodiff.Gradient(ReduceAllSum(loss), in[1:]...), loss)
	})
	if err != nil {
		return nil, nil, err
	}
	defer exec.Finalize()
	results, err := exec.Call(arguments...)
	if err != nil {
		return nil, nil, err
	}
	for _, result := range results {
		gradient = append(gradient, convertFloats[float64](tensors.MustCopyFlatData[float32](result)))
	}
	return gradient[len(raw)], gradient[:len(raw)], nil
}

// Raw returns the raw output whose softplus is the given positive value.
func Raw(positive float64) float64 { return positive + math.Log(-math.Expm1(-positive)) }

func convertFloats[To, From float32 | float64](values []From) []To {
	result := make([]To, len(values))
	for i, v := range values {
		result[i] = To(v)
	}
	return result
}
