package train

import (
	"context"
	"errors"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/method"
)

// labelAsLoss has the label as its loss, so the training loss shows which rows were used.
type labelAsLoss struct{ method.DeepEnsemble }

func (labelAsLoss) Loss(h method.Head, y *graph.Node) *graph.Node {
	return graph.Add(y, graph.MulScalar(graph.Add(h.Raw[0], h.Raw[1]), 1e-30))
}

func TestEveryRowIsUsedOnceAndPredictedInOrder(t *testing.T) {
	job := newSmallJob(t, Paper, labelAsLoss{}, 1, 1)
	rapid.Check(t, func(t *rapid.T) {
		job.Train = generateLineSet(4, rapid.IntRange(1, 600).Draw(t, "rows"))
		job.Plan.Batch = rapid.IntRange(1, 130).Draw(t, "batch")
		ensemble, err := Fit(context.Background(), job)
		require.NoError(t, err)
		testkit.RequireClose(
			t,
			[]float64{stat.Mean(job.Train.Labels(0), nil)},
			[]float32{ensemble.Members[0].History[0].TrainLoss},
			2e-6,
			"mean label",
		)
		row := rapid.IntRange(0, job.Train.Len()-1).Draw(t, "row")
		all, err := ensemble.Predict(context.Background(), job.Backend, job.Train)
		alone, errAlone := ensemble.Predict(context.Background(), job.Backend, job.Train.Rows([]int{row}))
		require.NoError(t, errors.Join(err, errAlone))
		require.Len(t, all[0].Mean, job.Train.Len())
		require.Equal(t, all[0].Mean[row], alone[0].Mean[0])
	})
}
