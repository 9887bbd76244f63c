package method

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/internal/testkit"
)

func extractColumn(rows [][]float64, j int, scale float64) (values []float64) {
	for _, row := range rows {
		values = append(values, scale*row[j])
	}
	return values
}

func TestLossesAgainstTheAuthorsPackage(t *testing.T) {
	text, err := os.ReadFile("testdata/losses.json")
	require.NoError(t, err)
	var file map[string]json.RawMessage
	var raw [][]float64
	var y []float64
	require.NoError(t, json.Unmarshal(text, &file))
	require.NoError(t, json.Unmarshal(file["raw"], &raw))
	require.NoError(t, json.Unmarshal(file["y"], &y))
	testkit.OnEachBackend(t, func(t *testing.T, b *backend.Backend) {
		for name, c := range map[string]struct {
			Method
			columns []int
		}{
			"beta_nll_0": {DeepEnsemble{ConstantBeta(0)}, []int{0, 1}}, "beta_nll_0.5": {DeepEnsemble{}, []int{0, 1}},
			"beta_nll_1": {DeepEnsemble{ConstantBeta(1)}, []int{0, 1}},
			"nig_0.01":   {Evidential{}, []int{0, 1, 2, 3}}, "simplified_der_0.01": {SimpleEvidential{}, []int{0, 1, 3}},
		} {
			var expected struct {
				Loss     float64
				Gradient [][]float64
			}
			require.NoError(t, json.Unmarshal(file[name], &expected))
			var outputs [][]float64
			for _, j := range c.columns {
				outputs = append(outputs, extractColumn(raw, j, 1))
			}
			loss, gradient, err := LossAt(b, c.Method, outputs, y)
			require.NoError(t, err)
			testkit.RequireClose(t, []float64{expected.Loss}, []float64{stat.Mean(loss, nil)}, 1e-5, name)
			for i, j := range c.columns {
				for row, w := range extractColumn(expected.Gradient, j, float64(len(y))) {
					assert.InDelta(t, w, gradient[i][row], 1e-4*math.Abs(w)+1e-6, "%s: gradient %d of row %d", name, j, row)
				}
			}
		}
	})
}
