package preprocess

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
)

func TestRolesOfEveryKindOfColumn(t *testing.T) {
	header := "name,,objID,flat,site,code,junk,hot,w,blank,x,y"
	rows := testtable.Generate(t, header, 200, 1, func(random *rand.Rand, row int) []any {
		return append([]any{
			fmt.Sprint("star ", row), row, 7000 + 97*row, 3.7, []string{"north", "south"}[row%2], random.IntN(3),
			random.Float64(), random.IntN(2) == 0, 1 + row%3, "",
		}, generateLine(random, row)...)
	})
	d := prepareTable(t, rows, Options{Ignore: []string{"junk"}, Categorical: []string{"code"}, Weight: "w"})
	assert.Equal(t, []string{"flat", "hot", "x", "site", "code"}, d.Pipeline.InputNames())
	assert.Equal(t, Layout{NumericCount: 3, FeatureCount: 8}, d.Pipeline.Layout())
	for _, note := range []string{
		`"name" is not`, `"column2" is not`, `"objID" is not`, `"flat" is constant`, `"blank" is not`,
	} {
		assert.Contains(t, joinNotes(d), note)
	}

	d = prepareTable(t, rows, Options{Inputs: []string{"x", "objid"}, Group: "code"})
	assert.Equal(t, []string{"objID", "x"}, d.Pipeline.InputNames())
}

func TestOnlyInputIsUsedEvenIfItCountsTheRows(t *testing.T) {
	rows := testtable.Generate(t, "x,y", 50, 1, func(random *rand.Rand, row int) []any {
		return []any{row, float64(row) + random.NormFloat64()}
	})
	d := prepareTable(t, rows, Options{})
	assert.Equal(t, []string{"x"}, d.Pipeline.InputNames())
	assert.Empty(t, d.Notes)
}
