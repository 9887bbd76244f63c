package train

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/internal/crossfit"
	"github.com/deepuq/deepuq/uqlib/method"
)

func TestMarginalLikelihoodRecoversVariances(t *testing.T) {
	const rowCount, featureCount, signalSigma, noiseSigma = 300, 60, 3, 0.5
	random := rand.New(rand.NewPCG(1, 2))
	drawNormals := func(count int) []float64 {
		values := make([]float64, count)
		for i := range values {
			values[i] = random.NormFloat64()
		}
		return values
	}
	features := mat.NewDense(rowCount, featureCount, drawNormals(rowCount*featureCount))
	var kernel mat.SymDense
	kernel.SymOuterK(1, features)
	var mean mat.VecDense
	mean.MulVec(features, mat.NewVecDense(featureCount, drawNormals(featureCount)))
	y, profile := drawNormals(rowCount), slices.Repeat([]float64{1, 9}, rowCount/2)
	for i := range y {
		y[i] = signalSigma*mean.AtVec(i) + noiseSigma*math.Sqrt(profile[i])*y[i]
	}
	signal, noise, err := estimateVariances(&kernel, y, profile)
	require.NoError(t, err)
	assert.InEpsilon(t, signalSigma, math.Sqrt(signal), 0.25)
	assert.InEpsilon(t, noiseSigma, math.Sqrt(noise), 0.12)
}

// With every row inducing, the Nyström posterior must equal the exact k − kᵀ(K + Σ)⁻¹k at the training rows.
func TestPosteriorMatchesExactGaussianProcess(t *testing.T) {
	const rowCount = 40
	job := newSmallJob(t, Recommended, method.Default(), 2, 5)
	job.Train, job.Validation = generateLineSet(1, rowCount), data.Set{}
	ensemble := mustFit(t, job)
	p, err := ensemble.Predictor(job.Backend)
	require.NoError(t, err)
	defer p.Close()
	fit, err := p.FitLaplace(t.Context(), job, crossfit.RowIndices(rowCount))
	require.NoError(t, err)
	process := fit.processes[0]

	set := job.Train.Rows(process.rows)
	inputs := data.Set{Shape: set.Shape, X: ensemble.Scaling.apply(set).X}
	factors, err := p.runTangentProgram(t.Context(), 0, inputs, nil)
	require.NoError(t, err)
	a := ensemble.Architecture
	var prior, solved, explained mat.Dense
	prior.Scale(process.signalVariance,
		computeKernelMatrix(mat.NewDense(rowCount, countFactors(a), convertFloats[float64](factors[0])), a))
	noisy := mat.DenseCopyOf(&prior)
	for i, precision := range process.precisions {
		noisy.Set(i, i, noisy.At(i, i)+1/precision)
	}
	require.NoError(t, solved.Solve(noisy, &prior))
	explained.Mul(&prior, &solved)

	predictions, err := p.Predict(t.Context(), set)
	require.NoError(t, err)
	labelSD := ensemble.Scaling.labelStandard(0).SD
	for i, actual := range predictions[0].Members[0].EpistemicVariance {
		assert.InEpsilon(t, (prior.At(i, i)-explained.At(i, i))*labelSD*labelSD, actual, 0.02)
	}
}

func TestLaplaceTermIsStoredAndValidated(t *testing.T) {
	job := newSmallJob(t, Recommended, method.Default(), 1, 2)
	original := mustFit(t, job)
	text, err := json.Marshal(original)
	require.NoError(t, err)
	var restored Ensemble
	require.NoError(t, json.Unmarshal(text, &restored))
	arrays := original.Arrays()
	require.NoError(t, restored.Restore(job.Method, arrays))
	assert.Equal(t, original, &restored)
	arrays["laplace_whitening0"] = nil
	assert.ErrorContains(t, restored.Restore(job.Method, arrays), "Laplace term of target 1")
}
