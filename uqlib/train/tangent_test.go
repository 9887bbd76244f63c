package train

import (
	"math/rand/v2"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/method"
)

func TestTangentKernelIsTheDotProductOfGradients(t *testing.T) {
	const rowCount, width, target = 4, 3, 1
	const skipBias = 1 // The kernel gives the skip connection a bias, as it does every layer.
	random := rand.New(rand.NewPCG(1, 2))
	job := newSmallJob(t, Recommended, method.LinearisedLaplace{}, 1, 1)
	job.Validation, job.SkipLaplace = data.Set{}, true
	job.Train = data.Set{Shape: []int{width}, X: testkit.Uniform(random, rowCount*width)}
	job.Train.Y = testkit.Uniform(random, rowCount*2)
	ensemble := mustFit(t, job)
	a := ensemble.Architecture

	gradients := make([][]float64, rowCount)
	for row := range gradients {
		gradients[row] = convertFloats[float64](testkit.RunGraph(t, job.Backend, func(in []*Node) []*Node {
			heads, pullback := a.Apply(Reshape(in[0], 1, -1), Reshape(in[1], 1, 1, -1), nil, false)
			return []*Node{pullback([]*Node{Reshape(in[2], 1, 1, -1), ZerosLike(heads[1])})}
		}, ensemble.Members[0].Weights, job.Train.Input(row), []float32{0, 1})[0])
	}

	p, err := ensemble.Predictor(job.Backend)
	require.NoError(t, err)
	defer p.Close()
	factors, err := p.runTangentProgram(t.Context(), target, data.Set{Shape: job.Train.Shape, X: job.Train.X}, nil)
	require.NoError(t, err)
	kernel := computeKernelMatrix(mat.NewDense(rowCount, countFactors(a), convertFloats[float64](factors[0])), a)
	for i := range rowCount {
		for j := range rowCount {
			require.InEpsilon(t, floats.Dot(gradients[i], gradients[j])+skipBias, kernel.At(i, j), 1e-4)
		}
	}
}
