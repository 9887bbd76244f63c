package preprocess

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
	"github.com/deepuq/deepuq/uqlib/table"
)

// generateRandomWalk returns 500 rows of a line whose offset drifts along the column "when".
func generateRandomWalk(t *testing.T, formatTime func(row int) any) *table.Table {
	offset := 0.0
	return testtable.Generate(t, "when,x,y", 500, 1, func(random *rand.Rand, row int) []any {
		offset += 0.2 * random.NormFloat64()
		x := random.NormFloat64()
		return []any{formatTime(row), x, x + offset}
	})
}

func TestDateColumnIsTheDefaultTime(t *testing.T) {
	rows := generateRandomWalk(t, func(row int) any {
		return time.Date(2023, 1, 1+row, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	})
	d := prepareTable(t, rows, Options{})
	require.Len(t, d.Times, 500)
	assert.InDelta(t, 24*60*60, d.Times[1]-d.Times[0], 0)
	in := readInputs(t, d.Pipeline, testtable.Parse(t, "when,x", "2024-05-14,0", "2024-05-15,0"))
	assert.Equal(t, []string{"", `column "when" is after the last time in training`}, d.Pipeline.FindOutside(in))
	assert.Nil(t, prepareTable(t, rows, Options{Ignore: []string{"when"}}).Times)
}

func TestDriftAlongARowCounterFlagsLaterRows(t *testing.T) {
	rows := generateRandomWalk(t, func(row int) any { return row })
	d := prepareTable(t, rows, Options{})
	assert.Equal(t, []string{"x"}, d.Pipeline.InputNames())
	assert.Contains(t, joinNotes(d), `"y" drifts along "when"`)
	in := readInputs(t, d.Pipeline, testtable.Parse(t, "when,x", "499,0", "500,0"))
	assert.Equal(t, []string{"", `column "when" is after the last time in training`}, d.Pipeline.FindOutside(in))
	for _, lines := range [][]string{{"x", "0"}, {"x,when", "0,later"}} {
		assert.Equal(t, []string{""}, d.Pipeline.FindOutside(readInputs(t, d.Pipeline, testtable.Parse(t, lines...))))
	}

	named := prepareTable(t, rows, Options{Time: "when"})
	assert.Equal(t, []string{"when", "x"}, named.Pipeline.InputNames())
	assert.Len(t, named.Times, 500)
}

func TestOrdinaryRowCounterIsNoTime(t *testing.T) {
	for name, generate := range map[string]testtable.RowGenerator{
		"random order": func(random *rand.Rand, row int) []any { return append(generateLine(random, row), row) },
		"sorted by the target": func(random *rand.Rand, row int) []any {
			return []any{random.Float64(), 0.1 * float64(row), row}
		},
		"sorted by an input": func(random *rand.Rand, row int) []any {
			return []any{0.1 * float64(row), float64(row%50) + random.NormFloat64(), row}
		},
	} {
		assert.Nil(t, prepareTable(t, testtable.Generate(t, "x,y,No", 500, 1, generate), Options{}).Pipeline.Order, name)
	}
}
