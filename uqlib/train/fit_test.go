package train

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/score"
)

// generateLineSet returns rows of y = 100 + 10x + N(0, 1), with a constant second input.
func generateLineSet(seed uint64, rows int) data.Set {
	random, set := rand.New(rand.NewPCG(seed, 0)), data.Set{Shape: []int{2}}
	for _, x := range testkit.Uniform(random, rows) {
		set.X, set.Y = append(set.X, x, 3.7), append(set.Y, 100+10*x+float32(random.NormFloat64()))
	}
	return set
}

func newSmallJob(t *testing.T, recipe Recipe, m method.Method, members, epochs int) Job {
	plan, err := recipe.Plan(m)
	require.NoError(t, err)
	plan.Members, plan.Epochs = members, epochs
	return Job{
		Method:     m,
		Plan:       &plan,
		Train:      generateLineSet(1, 1234),
		Validation: generateLineSet(2, 700),
		Backend:    testkit.Open(t, "go"),
	}
}

func mustFit(t *testing.T, job Job) *Ensemble {
	t.Helper()
	ensemble, err := Fit(t.Context(), job)
	require.NoError(t, err)
	return ensemble
}

func TestEveryMethodLearnsTheNoise(t *testing.T) {
	testkit.OnEachBackend(t, func(t *testing.T, b *backend.Backend) {
		for _, m := range method.All() {
			job, test := newSmallJob(t, Recommended, m, 1, 20), generateLineSet(3, 3000)
			job.Backend, job.Train = b, generateLineSet(1, 20*job.Plan.Batch)
			predictions, err := mustFit(t, job).Predict(t.Context(), b, test)
			require.NoError(t, err)
			p, y := predictions[0], test.Labels(0)
			rmse, _ := score.RMSE(y, p.Mean)
			lower, upper, err := p.Interval(0.9)
			require.NoError(t, err)
			coverage, _ := score.IntervalCoverage(y, lower, upper)
			testkit.RequireClose(
				t,
				[]float64{1, 1},
				[]float64{rmse, stat.Mean(p.SigmaTotal, nil)},
				0.15,
				m.Describe().Name+": RMSE and σ",
			)
			testkit.RequireClose(t, []float64{0.9}, []float64{coverage}, 0.04, m.Describe().Name+": coverage")
			assert.Equal(t, m.Describe().Dropout > 0 || m.Describe().UsesLaplace, slices.Max(p.SigmaEpistemic) > 1e-3,
				"%s: one network has an epistemic σ only with dropout or the Laplace term", m.Describe().Name)
		}
	})
}

func TestResumedRunEqualsUninterruptedRun(t *testing.T) {
	testkit.OnEachBackend(t, func(t *testing.T, b *backend.Backend) {
		job := newSmallJob(t, Recommended, method.Dropout{}, 2, 6)
		job.Backend = b
		expected := mustFit(t, job)
		assert.NotEqual(t, expected.Members[0].Weights, expected.Members[1].Weights)
		ctx, cancel := context.WithCancel(t.Context())
		job.Observe = func(*Ensemble) error { cancel(); return nil }
		part, err := Fit(ctx, job)
		require.ErrorIs(t, err, context.Canceled)
		done, total := part.Epochs()
		require.True(t, done > 0 && done < total, "%d of %d epochs are done", done, total)
		job.Resume = part
		assert.Equal(t, expected, mustFit(t, job))
		job.Method = method.Dropout{Rate: 0.2}
		_, err = Fit(t.Context(), job)
		assert.ErrorContains(t, err, "another method (dropout)")
		job.Plan.Seed++
		_, err = Fit(t.Context(), job)
		assert.ErrorContains(t, err, "another plan")
	})
}

func TestHugeTargetsWithAnOutlier(t *testing.T) {
	for _, recipe := range []Recipe{Paper, Recommended} {
		for _, m := range []method.Method{method.DeepEnsemble{}, method.Evidential{}} {
			job := newSmallJob(t, recipe, m, 1, 10)
			for i := range job.Train.Y {
				job.Train.Y[i] += 1e6
			}
			job.Train.Y[7] = 1e9
			loss := mustFit(t, job).Members[0].History[9].TrainLoss
			assert.True(t, isFinite(float64(loss)), "%s, %s: the loss is %v", recipe, m.Describe().Name, loss)
		}
	}
}

func TestFitRejectsInvalidJobs(t *testing.T) {
	for expected, corrupt := range map[string]func(*Job){
		"members is 0":            func(j *Job) { j.Plan.Members = 0 },
		"epochs is -1":            func(j *Job) { j.Plan.Epochs = -1 },
		"rate is NaN":             func(j *Job) { j.Plan.Rate = math.NaN() },
		"hidden layer is 1000000": func(j *Job) { j.Plan.Hidden = []int{1e6} },
		"row 3 has the label NaN": func(j *Job) { j.Train.Y[2] = float32(math.NaN()) },
		"invalid LabelWeights":    func(j *Job) { j.LabelWeights = []float32{1} },
		"0 labels":                func(j *Job) { j.Train.Y = nil },
		"validation data":         func(j *Job) { j.Validation.Shape = []int{1} },
		"symmetry 1":              func(j *Job) { j.Symmetries = [][]int32{{0, 2}} },
	} {
		job := newSmallJob(t, Paper, method.DeepEnsemble{}, 1, 1)
		corrupt(&job)
		_, err := Fit(t.Context(), job)
		assert.ErrorContains(t, err, expected)
	}
	_, err := Recipe("fast").Plan(method.DeepEnsemble{})
	assert.ErrorContains(t, err, `"fast"`)
	assert.ErrorContains(t, err, "paper or recommended")
}

func TestFitRetainsNoMemory(t *testing.T) {
	job := newSmallJob(t, Recommended, method.DeepEnsemble{}, 2, 1)
	measureHeap := func(cycles int) (bytes int64) {
		for range cycles {
			mustFit(t, job)
		}
		for range 3 { // Pools and finalizers each delay release by one collection.
			runtime.GC()
		}
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	earlyBytes := measureHeap(10)
	assert.Less(t, measureHeap(40)-earlyBytes, int64(1<<20))
}

func TestTrainedMembersAreNotTrainedAgain(t *testing.T) {
	job := newSmallJob(t, Recommended, method.DeepEnsemble{}, 2, 3)
	expected := mustFit(t, job)
	job.Trained = mustFit(t, newSmallJob(t, Recommended, method.DeepEnsemble{}, 1, 3)).Members
	epochCount := 0
	job.Observe = func(*Ensemble) error { epochCount++; return nil }
	assert.Equal(t, expected, mustFit(t, job))
	assert.Equal(t, 3, epochCount)
}
