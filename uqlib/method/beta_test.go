package method

import (
	"testing"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/deepuq/deepuq/uqlib/internal/testkit"
)

func TestBetaSchedules(t *testing.T) {
	progress := []float32{0, 0.25, 0.49, 0.5, 0.75}
	for i, expected := range [][]float32{
		{0, 0, 0, 0, 0}, {0.5, 0.5, 0.5, 0.5, 0.5}, {1, 1, 1, 1, 1},
		{1, 0.75, 0.51, 0.5, 0.25}, {1, 1, 1, 0.5, 0.5}, {1, 1, 1, 0, 0},
	} {
		beta := Betas()[i]
		actual := testkit.RunGraph(t, testkit.Open(t, "go"), func(in []*Node) []*Node {
			return []*Node{Add(beta.valueAt(in[0]), ZerosLike(in[0]))}
		}, progress)
		testkit.RequireClose(t, expected, actual[0], 1e-6, beta.String())
	}
}
