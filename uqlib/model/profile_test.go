package model

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/table"
)

// fitMixedInputModel fits to an input of each kind. x spans 0.5 to 299.5, and date spans 2020 to 2029.
func fitMixedInputModel(t *testing.T) *Model {
	const rowCount = 300
	rng := rand.New(rand.NewPCG(1, 2))
	var x, y []float64
	var kinds, flags, dates []string
	for _, i := range rng.Perm(rowCount) {
		x = append(x, float64(i)+0.5)
		y = append(y, float64(i)/100+rng.NormFloat64())
		kinds = append(kinds, []string{"common", "common", "rare"}[i%3])
		flags = append(flags, strconv.FormatBool(i%2 == 0))
		dates = append(dates, time.Date(2020+i%10, 1, 1, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
	}
	rows, err := table.New(table.NewFloatColumn("x", x), table.NewFloatColumn("y", y),
		table.NewTextColumn("kind", kinds), table.NewTextColumn("flag", flags), table.NewTextColumn("date", dates))
	require.NoError(t, err)
	m, err := Fit(t.Context(), rows, Options{Targets: []string{"y"}, Members: 1, Epochs: 3})
	require.NoError(t, err)
	return m
}

func TestProfile(t *testing.T) {
	m := fitMixedInputModel(t)

	t.Run("InputRange", func(t *testing.T) {
		minimum, median, maximum, levels, err := m.InputRange("x")
		require.NoError(t, err)
		assert.InDeltaSlice(t, []float64{0.5, 150, 299.5}, []float64{minimum, median, maximum}, 0.5)
		assert.Empty(t, levels)
		minimum, _, maximum, _, err = m.InputRange("date")
		require.NoError(t, err)
		assert.InDeltaSlice(t, []float64{2020, 2029}, []float64{minimum, maximum}, 0.01)
		_, _, _, levels, err = m.InputRange("kind")
		require.NoError(t, err)
		assert.Equal(t, []string{"common", "rare"}, levels)
	})

	t.Run("MatchesPredict", func(t *testing.T) {
		rows, err := table.New(table.NewFloatColumn("x", []float64{10, 400}),
			table.NewTextColumn("kind", []string{"common", "common"}),
			table.NewTextColumn("flag", []string{"true", "true"}),
			table.NewTextColumn("date", []string{"2024-01-01", "2024-01-01"}))
		require.NoError(t, err)
		expected, err := m.Predict(t.Context(), rows, nil)
		require.NoError(t, err)
		actual, err := m.PredictProfile(t.Context(), "x", []any{10.0, 400.0}, map[string]any{"flag": "True", "date": 2024.0})
		require.NoError(t, err)
		assert.InDeltaSlice(t, expected[0].Mean, actual[0].Mean, 1e-3)
		assert.InDeltaSlice(t, expected[0].SigmaTotal, actual[0].SigmaTotal, 1e-3)
	})

	t.Run("InvalidArguments", func(t *testing.T) {
		_, err := m.PredictProfile(t.Context(), "x", []any{1.0}, map[string]any{"knid": "rare"})
		assert.ErrorContains(t, err, `no input "knid"`)
		_, err = m.PredictProfile(t.Context(), "x", []any{"text"}, nil)
		assert.ErrorContains(t, err, "must have type float64")
	})
}
