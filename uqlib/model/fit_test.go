package model

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/internal/testtable"
	"github.com/deepuq/deepuq/uqlib/method"
)

func TestEveryMethodFindsTheNoise(t *testing.T) {
	for _, trainingMethod := range method.All() {
		t.Run(trainingMethod.Describe().Name, func(t *testing.T) {
			m := mustFit(t, generateLineTable(t, 400, 1), Options{Method: trainingMethod})
			assertFindsNoise(t, m, generateLineTable(t, 2000, 2))
			assert.InDelta(t, 0.51, m.Summary.HeldOut[0].Scores.RMSE, 0.09)
		})
	}
}

func TestDefaultMethodOnEachBackend(t *testing.T) {
	testkit.OnEachBackend(t, func(t *testing.T, b *backend.Backend) {
		o := withTestDefaults(t, Options{Members: 1})
		o.Backend = b
		m, err := Fit(t.Context(), generateLineTable(t, 400, 1), o)
		require.NoError(t, err)
		assertFindsNoise(t, m, generateLineTable(t, 2000, 2))
	})
}

func TestHeteroscedasticNoise(t *testing.T) {
	rows := testtable.Generate(t, "x,y", 1000, 1, func(r *rand.Rand, _ int) []any {
		x := r.Float64()
		return []any{x, x + (0.1+x)*r.NormFloat64()}
	})
	p := mustPredict(t, mustFit(t, rows, Options{}), testtable.Parse(t, "x", "0.15", "0.85"))[0]
	for i, expected := range []float64{0.25, 0.95} {
		assert.InEpsilon(t, expected, p.SigmaAleatoric[i], 0.2)
		assert.InDelta(t, p.SigmaTotal[i], math.Hypot(p.SigmaAleatoric[i], p.SigmaEpistemic[i]), 1e-12)
	}
}

func TestExtremeUnitsLoseNoPrecision(t *testing.T) {
	for _, unit := range []struct{ xShift, yShift, scale float64 }{{2_459_000.5, 1e9, 1}, {0, 0, 1e-40}, {0, 3e45, 1e44}} {
		rows := testtable.Generate(t, "x,y", 400, 1, func(r *rand.Rand, i int) []any {
			fields := generateLineRow(r, i)
			return []any{unit.xShift + 0.001*fields[0].(float64), unit.yShift + unit.scale*fields[1].(float64)}
		})
		p := mustPredict(t, mustFit(t, rows, Options{}), testtable.Parse(t, "x", fmt.Sprint(unit.xShift+0.001)))[0]
		assert.InDelta(t, 2, (p.Mean[0]-unit.yShift)/unit.scale, 0.2)
		assert.InDelta(t, 0.5, p.SigmaTotal[0]/unit.scale, 0.1)
	}
}

func TestFitIsRobustToOutliers(t *testing.T) {
	rows := testtable.Generate(t, "x,y", 500, 1, func(r *rand.Rand, i int) []any {
		fields := generateLineRow(r, i)
		switch i {
		case 7:
			fields[1] = 1e12
		case 8:
			fields[0] = -1e300
		}
		return fields
	})
	m := mustFit(t, rows, Options{Epochs: 60})
	assert.Equal(t, 500, m.Summary.Rows)
	p := mustPredict(t, m, testtable.Parse(t, "x", "0.5"))[0]
	assert.InDelta(t, 1-0.82, p.Lower[0], 0.25)
	assert.InDelta(t, 1+0.82, p.Upper[0], 0.25)
}

func TestTargetsHaveTheirOwnTransformsAndMissingRows(t *testing.T) {
	rows := testtable.Generate(t, "x,y,flux", 600, 1, func(r *rand.Rand, i int) []any {
		fields := generateLineRow(r, i)
		fields = append(fields, math.Exp(fields[0].(float64)+0.1*r.NormFloat64()))
		if i%3 > 0 {
			fields[i%3] = ""
		}
		return fields
	})
	m := mustFit(t, rows, Options{Targets: []string{"y", "flux"}})
	assert.Equal(t, []string{"y", "flux"}, m.Targets())
	assert.Contains(t, m.String(), `Target "flux" is modelled on a log scale`)
	assert.NotContains(t, m.String(), `Target "y" is modelled`)
	assert.Equal(t, 400, m.Summary.HeldOut[1].RowCount)
	predictions := mustPredict(t, m, testtable.Parse(t, "x", "1"))
	assert.InDelta(t, 2, predictions[0].Mean[0], 0.2)
	assert.InEpsilon(t, math.E, predictions[1].Mean[0], 0.08)
	assert.Len(t, mustPredictLabeled(t, m, rows)[1].Lower, 400)
}

func TestWeightsSelectThePopulation(t *testing.T) {
	rows := testtable.Generate(t, "x,y,weight", 800, 1, func(r *rand.Rand, i int) []any {
		fields := generateLineRow(r, i)
		if i%2 == 0 {
			return append(fields, 1)
		}
		return []any{fields[0], fields[1].(float64) + 3, 1e-4}
	})
	assertFindsNoise(t, mustFit(t, rows, Options{Weight: "weight"}), generateLineTable(t, 2000, 2))
}

func TestTargetErrorBarsAreNotLearntAsNoise(t *testing.T) {
	generateRow := func(r *rand.Rand, i int) []any {
		fields, sigma := generateLineRow(r, i), []float64{0.1, 3}[i%2]
		return []any{fields[0], fields[1].(float64) + sigma*r.NormFloat64(), sigma}
	}
	o := Options{Errors: map[string]string{"y": "dy"}}
	m := mustFit(t, testtable.Generate(t, "x,y,dy", 800, 1, generateRow), o)
	assert.Equal(t, []string{"x"}, m.Inputs())
	assertFindsNoise(t, m, generateLineTable(t, 2000, 2))
	measured := mustPredictLabeled(t, m, testtable.Generate(t, "x,y,dy", 2, 2, generateRow))[0]
	assert.InEpsilon(t, math.Hypot(0.5, 3), measured.SigmaTotal[1], 0.05)

	o.Method = method.Evidential{}
	_, err := Fit(t.Context(), testtable.Generate(t, "x,y,dy", 50, 1, generateRow), withTestDefaults(t, o))
	assert.ErrorContains(t, err, `"der" does not support error bars on a target`)
}

func TestCalibrationTableSetsSigma(t *testing.T) {
	rows := testtable.Generate(t, "x,y", 400, 1, func(r *rand.Rand, _ int) []any {
		x := r.NormFloat64()
		return []any{x, 2*x + 0.1*r.NormFloat64()}
	})
	m := mustFit(t, rows, Options{Calibration: generateLineTable(t, 500, 3)})
	assertFindsNoise(t, m, generateLineTable(t, 2000, 2))
	assert.Equal(t, 500, m.Summary.HeldOut[0].RowCount)
	assert.Contains(t, m.Summary.String(), "500 further rows for calibration")
}

func TestForwardValidationRetrainsOnAllRows(t *testing.T) {
	// Only the last fold's held-out rows have the new instrument, so no fold's networks can know its offset.
	rows := testtable.Generate(t, "x,y,day,isNew", 400, 1, func(r *rand.Rand, i int) []any {
		fields, isNew := generateLineRow(r, i), i/380
		return []any{fields[0], fields[1].(float64) + float64(3*isNew), i, isNew}
	})
	m := mustFit(t, rows, Options{Time: "day"})
	assert.Contains(t, m.Summary.String(), "forward in time")
	assert.InDelta(t, 3, mustPredict(t, m, testtable.Parse(t, "x,day,isNew", "0,390,1"))[0].Mean[0], 0.7)
}

func TestNetworkSizeOptions(t *testing.T) {
	m := mustFit(t, generateLineTable(t, 320, 1), Options{Hidden: []int{8, 4}, Members: 3, Epochs: 16})
	assert.Equal(t, 30, m.Summary.Networks)
	assert.InEpsilon(t, 16*320/32, m.Summary.Steps, 0.15)
	assert.Contains(t, m.Summary.String(), "dense layers of 8, 4 units")
}

func TestSeedDeterminesTheModel(t *testing.T) {
	rows := generateLineTable(t, MinRows, 1)
	predictWithSeed := func(seed uint64) []Prediction {
		return mustPredict(t, mustFit(t, rows, Options{Seed: seed}), rows)
	}
	first := predictWithSeed(1)
	assert.Equal(t, first, predictWithSeed(1))
	assert.NotEqual(t, first[0].Mean, predictWithSeed(2)[0].Mean)
}

type divergingMethod struct{ method.DeepEnsemble }

func (divergingMethod) Loss(h method.Head, y *graph.Node) *graph.Node {
	return graph.Exp(graph.MulScalar(graph.Square(graph.Sub(h.Raw[0], y)), 1e4))
}

func TestFitRejectsInvalidOptions(t *testing.T) {
	for expected, o := range map[string]Options{
		`no column "z"`:                  {Targets: []string{"z"}},
		"members is -1":                  {Members: -1},
		"members is 101":                 {Members: 101},
		"epochs is -1":                   {Epochs: -1},
		"hidden layer is 0":              {Hidden: []int{0}},
		"diverged in epoch 1":            {Method: divergingMethod{}},
		"5 calibration rows are too few": {Calibration: generateLineTable(t, 5, 2)},
		`no column "x"`:                  {Calibration: testtable.Parse(t, "y", "1")},
	} {
		m, err := Fit(t.Context(), generateLineTable(t, 30, 1), withTestDefaults(t, o))
		require.ErrorContains(t, err, expected)
		assert.Nil(t, m)
	}
}

func TestFitReportsProgressAndCanBeCancelled(t *testing.T) {
	var fractions []float64
	mustFit(t, generateLineTable(t, 30, 1), Options{Progress: func(f float64) { fractions = append(fractions, f) }})
	assert.IsNonDecreasing(t, fractions)
	assert.InDelta(t, 1, fractions[len(fractions)-1], 1e-9)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Fit(ctx, generateLineTable(t, 30, 1), withTestDefaults(t, Options{Progress: func(float64) { cancel() }}))
	assert.ErrorIs(t, err, context.Canceled)
}
