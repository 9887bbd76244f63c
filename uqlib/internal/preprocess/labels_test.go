package preprocess

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
	"github.com/deepuq/deepuq/uqlib/table"
)

// generateWithTarget returns 100 rows of a line, in every tenth of which y is the given field.
func generateWithTarget(t *testing.T, field any) *table.Table {
	return testtable.Generate(t, "x,y", 100, 1, func(random *rand.Rand, row int) []any {
		fields := generateLine(random, row)
		if row%10 == 3 {
			fields[1] = field
		}
		return fields
	})
}

func TestMissingTargetsExcludeTheirRows(t *testing.T) {
	for _, field := range []any{"", "NA", 99, -99, -999, -9999} {
		d := prepareTable(t, generateWithTarget(t, field), Options{})
		assert.Equal(t, 90, d.Len(), field)
		assert.Equal(t, 10, d.ExcludedRowCount, field)
		assert.Contains(t, joinNotes(d), "in 10 of 100 rows", field)
	}
}

func TestAmbiguousSentinelNeedsAnOption(t *testing.T) {
	rows := generateWithTarget(t, -200)
	_, err := Prepare(rows, Options{Targets: []string{"y"}})
	var sentinelError *SentinelError
	require.ErrorAs(t, err, &sentinelError)
	assert.Contains(t, sentinelError.Description(), `"y" is exactly -200 in 10 of its rows`)
	assert.Equal(t, 90, prepareTable(t, rows, Options{Missing: []float64{-200}}).Len())
	assert.Equal(t, 100, prepareTable(t, rows, Options{KeepWild: true}).Len())
	assert.Equal(t, 100, prepareTable(t, generateWithTarget(t, 99), Options{KeepWild: true}).Len())
}

func TestNoRowIsExcludedForItsSize(t *testing.T) {
	rows := testtable.Generate(t, "x,y", 200, 1, func(random *rand.Rand, row int) []any {
		return []any{random.Float64(), random.Float64() * math.Pow(1e9, float64(row/198))}
	})
	assert.Equal(t, 200, prepareTable(t, rows, Options{}).Len())
}

func TestRowStaysForItsOtherTarget(t *testing.T) {
	rows := testtable.Generate(t, "x,a,b", 60, 1, func(random *rand.Rand, row int) []any {
		fields := []any{random.Float64(), random.Float64(), random.Float64()}
		if row%2 == 0 {
			fields[1] = ""
		}
		if row%3 == 0 {
			fields[2] = ""
		}
		return fields
	})
	d := prepareTable(t, rows, Options{Targets: []string{"a", "b"}})
	assert.Equal(t, 50, d.Len())
	assert.Len(t, dropMissing(d.Targets[0].Values), 30)
	assert.Len(t, dropMissing(d.Targets[1].Values), 40)
}

func TestWeightsAndTargetErrors(t *testing.T) {
	rows := testtable.Generate(t, "x,y,dy,w", 60, 1, func(random *rand.Rand, row int) []any {
		return append(generateLine(random, row), []any{0.3, 0.3, ""}[row%3], []float64{0, 10, 30}[row%3])
	})
	d := prepareTable(t, rows, Options{Errors: map[string]string{"y": "dy"}, Weight: "w"})
	assert.Equal(t, []string{"x"}, d.Pipeline.InputNames())
	assert.Equal(t, 40, d.Len())
	assert.InDeltaSlice(t, []float64{0.5, 1.5}, d.Weights[:2], 1e-12)
	assert.Equal(t, []float64{0.3, 0.3}, d.Targets[0].Errors[:2])

	labels, err := d.Pipeline.ReadLabels(generateWithTarget(t, -9999))
	require.NoError(t, err)
	assert.Len(t, dropMissing(labels.Targets[0].Values), 90)
	assert.Nil(t, labels.Weights)
	assert.Nil(t, labels.Targets[0].Errors)
}
