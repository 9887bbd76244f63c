package train

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/core/tensors/numpy"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/method"
)

// referenceData is a batch with the weights, gradients and losses that the authors' PyTorch package gives for it.
type referenceData map[string]*tensors.Tensor

func (r referenceData) values(name string) []float32 {
	return tensors.MustCopyFlatData[float32](r[name])
}

// blocks returns the arrays with a prefix in the order and layout of the flat vector.
func (r referenceData) blocks(prefix string) (names []string, blocks [][]float32) {
	for _, layer := range []string{"conv1", "conv2", "conv3", "conv4", "conv5", "dense1", "dense2", "dense3"} {
		name := prefix + layer
		if r[name+"_weight"] == nil {
			continue
		}
		weight := r.values(name + "_weight")
		if dims := r[name+"_weight"].Shape().Dimensions; len(dims) == 2 {
			for i, w := range slices.Clone(weight) {
				weight[i%dims[1]*dims[0]+i/dims[1]] = w
			}
		}
		names, blocks = append(names, name+"_weight", name+"_bias"), append(blocks, weight, r.values(name+"_bias"))
	}
	return names, blocks
}

func TestAgainstTheAuthorsPackage(t *testing.T) {
	testkit.OnEachBackend(t, func(t *testing.T, b *backend.Backend) {
		t.Run("2d_de", func(t *testing.T) { testReference(t, b, "2d_de", method.DeepEnsemble{}, 1, 32, 32) })
		t.Run("0d_der", func(t *testing.T) { testReference(t, b, "0d_der", method.Evidential{}, 2) })
	})
}

func testReference(t *testing.T, b *backend.Backend, name string, m method.Method, shape ...int) {
	arrays, err := numpy.FromNpzFile(fmt.Sprintf("testdata/network_%s.npz", name))
	require.NoError(t, err)
	r := referenceData(arrays)
	batch := data.Set{Shape: shape, X: r.values("x"), Y: r.values("y")}
	plan, err := Paper.Plan(m)
	require.NoError(t, err)
	plan.Members, plan.Epochs = 2, 11 // Two equal members also check that they stay apart.
	job := Job{Method: m, Plan: &plan, Train: batch, Backend: b}
	job.Resume, err = job.initializeEnsemble()
	require.NoError(t, err)
	_, initial := r.blocks("init_")
	weights := slices.Concat(initial...)
	job.Resume.Members[0].Weights, job.Resume.Members[1].Weights = weights, weights

	predictions, err := job.Resume.Predict(t.Context(), b, batch)
	require.NoError(t, err)
	var output []float64
	for i, p := 0, predictions[0].Members[1]; i < batch.Len(); i++ {
		if nu := p.Parameters["nu"]; nu != nil {
			output = append(output, p.Mean[i], nu[i], p.Parameters["alpha"][i], p.Parameters["beta"][i])
		} else {
			output = append(output, p.Mean[i], p.AleatoricVariance[i])
		}
	}
	testkit.RequireClose(t, r.values("output"), output, 1e-5, "output")

	program, err := newProgram(b, func(in []*Node) []*Node {
		_, gradient := job.Resume.buildGradient(in[0], in[1], in[2], nil, Const(in[0].Graph(), [][]float32{{0}}), b.Spectral)
		return []*Node{gradient}
	})
	require.NoError(t, err)
	results, err := program.call(
		newDonatedTensor(weights, 1, len(weights)),
		newDonatedTensor(batch.X, 1, batch.Len(), batch.Width()),
		newDonatedTensor(batch.Y, 1, batch.Len(), 1),
	)
	require.NoError(t, err)
	gradient := tensors.MustCopyFlatData[float32](results[0])
	names, expected := r.blocks("grad_")
	for i, block := range job.Resume.Architecture.Blocks() {
		testkit.RequireClose(t, expected[i], gradient[block.Start:][:block.Size], 1e-4, names[i])
	}

	ensemble, err := Fit(t.Context(), job)
	require.NoError(t, err)
	for _, member := range ensemble.Members {
		var losses []float32
		for _, epoch := range member.History {
			losses = append(losses, epoch.TrainLoss)
		}
		testkit.RequireClose(t, tensors.MustCopyFlatData[float64](r["losses"]), losses, 1e-4, "losses")
	}
}
