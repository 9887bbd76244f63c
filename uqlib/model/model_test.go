package model

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/internal/testtable"
	"github.com/deepuq/deepuq/uqlib/score"
	"github.com/deepuq/deepuq/uqlib/table"
)

// generateLineRow returns x and y = 2x + N(0, 0.5²).
func generateLineRow(r *rand.Rand, _ int) []any {
	x := r.NormFloat64()
	return []any{x, 2*x + 0.5*r.NormFloat64()}
}

func generateLineTable(t testing.TB, rowCount int, seed uint64) *table.Table {
	return testtable.Generate(t, "x,y", rowCount, seed, generateLineRow)
}

// withTestDefaults completes o to predict y with small networks and short training, on the Go backend.
func withTestDefaults(t testing.TB, o Options) Options {
	o.Backend = testkit.Open(t, "go")
	if o.Targets == nil {
		o.Targets = []string{"y"}
	}
	if o.Hidden == nil {
		o.Hidden = []int{16}
	}
	if o.Epochs == 0 {
		o.Epochs = 20
	}
	return o
}

func mustFit(t testing.TB, rows *table.Table, o Options) *Model {
	t.Helper()
	m, err := Fit(t.Context(), rows, withTestDefaults(t, o))
	require.NoError(t, err)
	return m
}

func mustPredict(t testing.TB, m *Model, rows *table.Table) []Prediction {
	t.Helper()
	predictions, err := m.Predict(t.Context(), rows, &PredictOptions{Backend: testkit.Open(t, "go")})
	require.NoError(t, err)
	return predictions
}

func mustPredictLabeled(t testing.TB, m *Model, rows *table.Table) []Labeled {
	t.Helper()
	labeled, err := m.PredictLabeled(t.Context(), rows, &PredictOptions{Backend: testkit.Open(t, "go")})
	require.NoError(t, err)
	return labeled
}

func computeRMS(values []float64) float64 {
	return floats.Norm(values, 2) / math.Sqrt(float64(len(values)))
}

// assertFindsNoise checks the RMSE, σ and coverage of new rows whose noise has σ = 0.5, to within three standard errors
// of 400 training rows.
func assertFindsNoise(t *testing.T, m *Model, newRows *table.Table) {
	t.Helper()
	p := mustPredictLabeled(t, m, newRows)[0]
	rmse, err := score.RMSE(p.Y, p.Mean)
	require.NoError(t, err)
	assert.InDelta(t, 0.505, rmse, 0.055, "RMSE")
	assert.InDelta(t, 0.51, computeRMS(p.SigmaTotal), 0.09, "σ_total")
	coverage, err := score.IntervalCoverage(p.Y, p.Lower, p.Upper)
	require.NoError(t, err)
	assert.InDelta(t, 0.9, coverage, 0.06, "coverage")
}
