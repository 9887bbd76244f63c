package train

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/method"
)

// benchmarkCase varies one thing at a time from the paper's 0D and 2D ensembles.
type benchmarkCase struct {
	name                        string
	input                       []int
	rows, members, width, batch int
}

var (
	point, image   = []int{2}, []int{1, 32, 32}
	benchmarkCases = []benchmarkCase{
		{"0d", point, 90_000, 10, 64, 100},
		{"0d,members=1", point, 90_000, 1, 64, 100},
		{"0d,members=3", point, 90_000, 3, 64, 100},
		{"0d,members=20", point, 90_000, 20, 64, 100},
		{"0d,width=20", point, 90_000, 3, 20, 100},
		{"0d,width=300", point, 9_000, 3, 300, 100},
		{"0d,batch=16", point, 9_000, 3, 64, 16},
		{"0d,batch=1000", point, 90_000, 3, 64, 1000},
		{"0d,rows=10x", point, 900_000, 1, 64, 100},
		{"2d", image, 4500, 10, 64, 100},
		{"2d,members=1", image, 1000, 1, 64, 100},
		{"2d,members=3", image, 1000, 3, 64, 100},
		{"2d,members=20", image, 500, 20, 64, 100},
		{"2d,batch=20", image, 1000, 1, 64, 20},
		{"2d,batch=500", image, 1000, 1, 64, 500},
		{"2d,64x64", []int{1, 64, 64}, 500, 1, 64, 100},
		{"2d,rows=10x", image, 45_000, 1, 64, 100},
	}
)

func (s benchmarkCase) job(b *testing.B, on *backend.Backend) Job {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(rows int) data.Set {
		set := data.Set{Shape: s.input, Y: testkit.Uniform(random, rows)}
		set.X = testkit.Uniform(random, rows*set.Width())
		return set
	}
	plan, err := Paper.Plan(method.DeepEnsemble{})
	require.NoError(b, err)
	plan.Members, plan.Hidden = s.members, []int{s.width, s.width}
	plan.Batch, plan.Epochs = s.batch, MaxEpochs
	plan.UseHeInit = true
	return Job{Plan: &plan, Train: draw(s.rows), Validation: draw(s.rows / 9), Backend: on}
}

func runBenchmarkCases(b *testing.B, benchmark func(*testing.B, Job)) {
	for _, config := range testkit.Backends() {
		for _, s := range benchmarkCases {
			b.Run(config+"/"+s.name, func(b *testing.B) { benchmark(b, s.job(b, testkit.Open(b, config))) })
		}
	}
}

// benchmarkEpochs reports the time of one member's step, with shuffling and validation, once every graph is compiled.
func benchmarkEpochs(b *testing.B, job Job) {
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	var start time.Time
	var before int
	job.Observe = func(m *Ensemble) error {
		done, _ := m.Epochs()
		switch {
		case start.IsZero() && done >= job.Plan.Members:
			start, before = time.Now(), done
		case !start.IsZero() && time.Since(start) > time.Second/2 && ctx.Err() == nil:
			steps := (done - before) * job.Train.Len() / job.Plan.Batch
			b.ReportMetric(time.Since(start).Seconds()*1e6/float64(steps), "µs/step")
			stop()
		}
		return nil
	}
	if ensemble, err := Fit(ctx, job); ensemble == nil {
		b.Fatal(err)
	}
	b.ReportMetric(0, "ns/op")
}

// Run these with -benchtime 1x; each times itself.
func BenchmarkFit(b *testing.B) { runBenchmarkCases(b, benchmarkEpochs) }

func BenchmarkConvolution(b *testing.B) {
	for _, config := range testkit.Backends() {
		for _, name := range []string{"direct", "spectral"} {
			b.Run(config+"/"+name, func(b *testing.B) {
				on := *testkit.Open(b, config)
				on.Spectral = name == "spectral"
				benchmarkEpochs(b, benchmarkCase{"", image, 1000, on.Images.Members, 64, 100}.job(b, &on))
			})
		}
	}
}

// BenchmarkPlainGoMLX is the baseline: Convolve, automatic differentiation and Adam on one fixed batch.
func BenchmarkPlainGoMLX(b *testing.B) {
	runBenchmarkCases(b, func(b *testing.B, job Job) {
		if job.Backend.Label() == "go" || job.Plan.Members > 3 {
			b.Skip("plain GoMLX has no SIMD backend, and trains one member at a time")
		}
		ensemble, err := job.initializeEnsemble()
		require.NoError(b, err)
		a, batch := ensemble.Architecture, job.Plan.Batch
		step, err := newProgram(job.Backend, func(in []*Node) (next []*Node) {
			parameters := in[2 : 2+len(in)/3]
			out := testkit.PlainNetwork(a, parameters, in[0], nil)
			loss := ensemble.Method.Loss(
				method.Head{Raw: Split(out, 1, 2), Progress: in[1], Parametrisation: method.PaperParametrisation},
				in[1],
			)
			next = slices.Clone(in[2:])
			for i, gradient := range autodiff.Gradient(ReduceAllMean(loss), parameters...) {
				n := len(parameters)
				s := ensemble.Plan.applyAdam(
					trainingState{weights: next[i], firstMoment: next[n+i], secondMoment: next[2*n+i]},
					gradient,
					func(settingIndex int) *Node {
						return Const(in[0].Graph(), ensemble.Plan.stepSettingsAt(1000, 1, 1)[settingIndex])
					},
				)
				next[i], next[n+i], next[2*n+i] = s.weights, s.firstMoment, s.secondMoment
			}
			return next
		})
		require.NoError(b, err)
		arguments := []any{
			newDonatedTensor(job.Train.X[:batch*job.Train.Width()], batch, job.Train.Width()).Tensor,
			newDonatedTensor(job.Train.Y[:batch], batch, 1).Tensor,
		}
		initialState := slices.Concat(ensemble.Members[0].Weights, ensemble.Members[0].Moments)
		for values := range slices.Chunk(initialState, a.ParameterCount()) {
			for _, block := range a.Blocks() {
				arguments = append(arguments, newDonatedTensor(values[block.Start:][:block.Size], block.Shape...))
			}
		}
		var start time.Time
		steps := -1
		for ; steps < 1 || time.Since(start) < time.Second/2; steps++ {
			next, err := step.call(arguments...)
			require.NoError(b, err)
			for i, t := range next {
				arguments[2+i] = donatedTensor{t}
			}
			if steps < 0 {
				start = time.Now()
			}
		}
		b.ReportMetric(time.Since(start).Seconds()*1e6/float64(steps), "µs/step")
		b.ReportMetric(0, "ns/op")
	})
}

func BenchmarkPredict(b *testing.B) {
	runBenchmarkCases(b, func(b *testing.B, job Job) {
		if job.Plan.Batch != 100 || job.Plan.Members == 3 || job.Plan.Members == 20 {
			b.Skip("the same as another shape")
		}
		ensemble, err := job.initializeEnsemble()
		require.NoError(b, err)
		predictor, err := ensemble.Predictor(job.Backend)
		require.NoError(b, err)
		defer predictor.Close()
		for range 2 { // The first compiles.
			start := time.Now()
			_, err = predictor.Predict(b.Context(), job.Validation)
			require.NoError(b, err)
			b.ReportMetric(time.Since(start).Seconds()*1e6/float64(job.Validation.Len()*job.Plan.Members), "µs/row")
		}
		b.ReportMetric(0, "ns/op")
	})
}
