package method

import (
	"math"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/internal/testkit"
)

func TestSaturatedHeadsStayFinite(t *testing.T) {
	var raw [4][]float32
	for i := range 81 {
		for output, digits := 0, i; output < 4; output, digits = output+1, digits/3 {
			raw[output] = append(raw[output], float32(digits%3-1)*200)
		}
	}
	testkit.OnEachBackend(t, func(t *testing.T, b *backend.Backend) {
		for _, m := range append(All(), DeepEnsemble{ConstantBeta(0)}) {
			for _, parametrisation := range []Parametrisation{paper, standard} {
				results := testkit.RunGraph(t, b, func(in []*Node) []*Node {
					outputs := slices.Repeat(in, 2)[:m.Describe().Outputs]
					h := Head{Raw: outputs, Progress: ZerosLike(in[0]), Parametrisation: parametrisation}
					loss := m.Loss(h, OnesLike(in[0]))
					return append(autodiff.Gradient(ReduceAllSum(loss), h.Raw...), loss, Log(m.Estimate(h).AleatoricVariance))
				}, raw[0], raw[1], raw[2], raw[3])
				for r, values := range results {
					for i, value := range values {
						require.True(t, math.Abs(float64(value)) <= math.MaxFloat32,
							"%s, %+v: result %d is %v at point %d", m.Describe().Name, parametrisation, r, value, i)
					}
				}
			}
		}
	})
}
