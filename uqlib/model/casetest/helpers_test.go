package casetest

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/internal/testtable"
	"github.com/deepuq/deepuq/uqlib/model"
	"github.com/deepuq/deepuq/uqlib/table"
)

var dataSeed = flag.Uint64("data-seed", 1, "seed of the generated tables")

// testRowCount gives a coverage a standard error of 0.7 percentage points.
const testRowCount = 2000

func generateTraining(t *testing.T, header string, rowCount int, generate testtable.RowGenerator) *table.Table {
	return testtable.Generate(t, header, rowCount, 2**dataSeed, generate)
}

func generateTest(t *testing.T, header string, rowCount int, generate testtable.RowGenerator) *table.Table {
	return testtable.Generate(t, header, rowCount, 2**dataSeed+1, generate)
}

func drawUniform(random *rand.Rand) float64 { return 2*random.Float64() - 1 }

// drawSignal returns three inputs, uniform from −1 to 1, and a smooth function of the first two.
func drawSignal(random *rand.Rand) (inputs []any, signal float64) {
	x0, x1 := drawUniform(random), drawUniform(random)
	return []any{x0, x1, drawUniform(random)}, 2*x0 + math.Sin(3*x1)
}

// fitModel defaults the target to y.
func fitModel(t *testing.T, training *table.Table, o model.Options) *model.Model {
	t.Helper()
	if o.Backend = testkit.Open(t, "go"); o.Targets == nil {
		o.Targets = []string{"y"}
	}
	m, err := model.Fit(t.Context(), training, o)
	require.NoError(t, err)
	return m
}

// evaluation holds the prediction of a model's last target for some test rows.
type evaluation struct {
	model.Prediction
	y []float64
}

func evaluateModel(t *testing.T, m *model.Model, test *table.Table) evaluation {
	t.Helper()
	predictions, err := m.Predict(t.Context(), test, &model.PredictOptions{Backend: testkit.Open(t, "go")})
	require.NoError(t, err)
	p := predictions[len(predictions)-1]
	return evaluation{p, readColumn(t, test, p.Target)}
}

// evaluateGenerator fits to trainingCount generated rows, and predicts testRowCount others.
func evaluateGenerator(t *testing.T, header string, trainingCount int, generate testtable.RowGenerator) (
	evaluation, *table.Table,
) {
	t.Helper()
	m := fitModel(t, generateTraining(t, header, trainingCount, generate), model.Options{})
	test := generateTest(t, header, testRowCount, generate)
	return evaluateModel(t, m, test), test
}

func readColumn(t *testing.T, rows *table.Table, name string) []float64 {
	t.Helper()
	column, err := rows.Column(name)
	require.NoError(t, err)
	values, err := column.Values()
	require.NoError(t, err)
	return values
}

// filterRows returns the values of the rows that satisfy isSelected.
func filterRows(values []float64, isSelected func(row int) bool) (selected []float64) {
	for row, v := range values {
		if isSelected(row) {
			selected = append(selected, v)
		}
	}
	return selected
}

func isAnyRow(int) bool { return true }

// computeFraction returns the fraction of the selected rows that satisfy predicate.
func (e evaluation) computeFraction(predicate, isSelected func(row int) bool) float64 {
	matches := filterRows(e.y, func(row int) bool { return isSelected(row) && predicate(row) })
	return float64(len(matches)) / float64(len(filterRows(e.y, isSelected)))
}

func (e evaluation) isCovered(row int) bool {
	return e.Lower[row] <= e.y[row] && e.y[row] <= e.Upper[row]
}

func (e evaluation) isFlagged(row int) bool { return e.Outside[row] != "" }

func (e evaluation) isCoveredOrFlagged(row int) bool { return e.isCovered(row) || e.isFlagged(row) }

func (e evaluation) computeCoverage() float64 { return e.computeFraction(e.isCovered, isAnyRow) }

func (e evaluation) computeRMSE() float64 { return computeRMSDifference(e.y, e.Mean) }

func computeRMS(values []float64) float64 { return math.Sqrt(stat.MomentAbout(2, values, 0, nil)) }

func computeRMSDifference(a, b []float64) float64 {
	return floats.Distance(a, b, 2) / math.Sqrt(float64(len(a)))
}

func computeMedian(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// assertBetween also logs the value, to show the margins under -v.
func assertBetween(t *testing.T, low, high, actual float64, name string) {
	t.Helper()
	t.Logf("%s: %.4g", name, actual)
	assert.True(t, low <= actual && actual <= high, "%s is %.4g, expected %.4g to %.4g", name, actual, low, high)
}
