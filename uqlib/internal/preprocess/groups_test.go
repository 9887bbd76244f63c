package preprocess

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
)

func TestGroupsFromAColumn(t *testing.T) {
	rows := testtable.Generate(t, "x,y,patient_id,plate", 300, 1, func(random *rand.Rand, row int) []any {
		return append(generateLine(random, row), row/5, row%4)
	})
	found := prepareTable(t, rows, Options{})
	assert.Equal(t, []string{"x", "plate"}, found.Pipeline.InputNames())
	assert.Equal(t, []int{0, 0, 0, 0, 0, 1}, found.Groups[:6])
	assert.Contains(t, joinNotes(found), `share a value of "patient_id"`)

	named := prepareTable(t, rows, Options{Group: "plate"})
	assert.Equal(t, []string{"x"}, named.Pipeline.InputNames())
	assert.Equal(t, []int{0, 1, 2, 3, 0}, named.Groups[:5])
}

// repeatRows returns a generator that cycles through distinctCount rows of a line.
func repeatRows(distinctCount int) testtable.RowGenerator {
	return func(_ *rand.Rand, row int) []any {
		return generateLine(rand.New(rand.NewPCG(uint64(row%distinctCount), 0)), row)
	}
}

func TestDuplicateRowsShareAGroup(t *testing.T) {
	d := prepareTable(t, testtable.Generate(t, "x,y", 105, 1, repeatRows(100)), Options{})
	assert.Equal(t, []int{99, 0, 1, 2, 3, 4}, d.Groups[99:])

	_, err := Prepare(testtable.Generate(t, "x,y", 60, 1, repeatRows(15)), Options{Targets: []string{"y"}})
	assert.ErrorContains(t, err, "60 rows are copies of 15 distinct rows")
}

func TestRowsEqualByChanceStayApart(t *testing.T) {
	for name, generate := range map[string]testtable.RowGenerator{
		"counts":          func(random *rand.Rand, _ int) []any { return []any{random.IntN(3), random.IntN(5)} },
		"noise-free grid": func(_ *rand.Rand, row int) []any { return []any{row % 10, row % 10 / 3} },
		"rows of zeros": func(random *rand.Rand, row int) []any {
			return []any{float64(row%2) * random.Float64(), float64(row%2) * random.Float64()}
		},
	} {
		d := prepareTable(t, testtable.Generate(t, "x,y", 600, 1, generate), Options{})
		assert.Equal(t, 600, countGroups(d.Groups), name)
	}
}

func TestCategoryThatNamesTheGroupsIsExcluded(t *testing.T) {
	rows := testtable.Generate(t, "x,y,star", 200, 1, func(random *rand.Rand, row int) []any {
		return append(repeatRows(40)(random, row), fmt.Sprint("HD ", row%40))
	})
	assert.Equal(t, []string{"x"}, prepareTable(t, rows, Options{}).Pipeline.InputNames())
	assert.Len(t, prepareTable(t, rows, Options{Categorical: []string{"star"}}).Pipeline.InputNames(), 2)
}
