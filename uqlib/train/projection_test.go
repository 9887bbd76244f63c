package train

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/score"
)

// generateHalfImages returns 16×16 images with a random brightness in each half and noise of 0.5 in each pixel.
func generateHalfImages(seed uint64, rows int, label func(top, bottom float64) float64) data.Set {
	random, set := rand.New(rand.NewPCG(seed, 0)), data.Set{Shape: []int{1, 16, 16}}
	for range rows {
		brightness := [2]float64{random.NormFloat64(), random.NormFloat64()}
		for pixel := range 256 {
			set.X = append(set.X, float32(brightness[pixel/128]+0.5*random.NormFloat64()))
		}
		set.Y = append(set.Y, float32(label(brightness[0], brightness[1])))
	}
	return set
}

func TestProjectionFindsTheSignal(t *testing.T) {
	sum := func(top, bottom float64) float64 { return top + bottom }
	job := newSmallJob(t, Recommended, method.DeepEnsemble{}, 2, 30)
	job.Train, job.Validation = generateHalfImages(1, 1000, sum), generateHalfImages(2, 500, sum)
	upsideDown := identityPermutation(256)
	slices.Reverse(upsideDown)
	job.Symmetries = [][]int32{identityPermutation(256), upsideDown}
	ensemble := mustFit(t, job)
	require.NotNil(t, ensemble.Scaling.Projection)
	require.Len(t, ensemble.Scaling.Projection.Columns, 3, "two components and the residual")

	text, err := json.Marshal(ensemble)
	require.NoError(t, err)
	var loaded Ensemble
	require.NoError(t, json.Unmarshal(text, &loaded))
	assert.ErrorContains(t, loaded.Restore(job.Method, map[string][]float32{}), "does not match")
	require.NoError(t, loaded.Restore(job.Method, ensemble.Arrays()))
	test := generateHalfImages(3, 2000, sum)
	predictions, err := loaded.Predict(t.Context(), job.Backend, test)
	require.NoError(t, err)
	rmse, _ := score.RMSE(test.Labels(0), predictions[0].Mean)
	sigma, _ := score.Sharpness(predictions[0].SigmaTotal)
	best := 0.5 * math.Sqrt(2.0/128) // The error of the two halves' means.
	testkit.RequireClose(t, []float64{best, best}, []float64{rmse, sigma}, 0.12, "RMSE and σ")
}

func TestOtherImagesKeepTheirConvolutions(t *testing.T) {
	job := newSmallJob(t, Recommended, method.DeepEnsemble{}, 1, 1)
	job.Train = generateHalfImages(1, 300, func(top, bottom float64) float64 { return top * bottom })
	job.Validation = data.Set{}
	ensemble := mustFit(t, job)
	assert.Nil(t, ensemble.Scaling.Projection)
	assert.NotEmpty(t, ensemble.Architecture.Trunk)
}
