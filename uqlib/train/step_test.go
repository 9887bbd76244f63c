package train

import (
	"testing"

	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/method"
)

func TestWhileLoopMatchesUnrolledSteps(t *testing.T) {
	xla := testkit.Open(t, testkit.XLAConfig())
	var weights [][]float32
	for _, useWhileLoop := range []bool{false, true} {
		b := *xla
		b.UseWhileLoop, b.Tables.Steps = useWhileLoop, 3
		job := newSmallJob(t, Recommended, method.Dropout{}, 2, 1)
		job.Backend, job.Train = &b, generateLineSet(1, 6*job.Plan.Batch)
		weights = append(weights, mustFit(t, job).Members[1].Weights)
	}
	testkit.RequireClose(t, weights[0], weights[1], 1e-4)
}
