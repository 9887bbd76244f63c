package preprocess

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
)

func TestCategoriesAreOneHotWithALevelForMissing(t *testing.T) {
	rows := testtable.Generate(t, "site,y", 60, 1, func(random *rand.Rand, row int) []any {
		return []any{[]string{"a", "a", "a", "b", "b", ""}[row%6], random.Float64()}
	})
	p := prepareTable(t, rows, Options{}).Pipeline
	in := readInputs(t, p, testtable.Parse(t, "site,y", "b,1", ",1", "c,1"))
	assert.Equal(t, []float32{0, 1, 0, 0, 0, 1, 0, 0, 0}, p.Encode(in, []int{0, 1, 2}, nil))
	assert.Equal(t, []string{"", "", `column "site" has a new category`}, p.FindOutside(in))
	_, isEpistemic := p.Uncertainty(in, 2)
	assert.True(t, isEpistemic)
}

func TestSimilarLabelsAreReported(t *testing.T) {
	rows := testtable.Generate(t, "color,y", 60, 1, func(random *rand.Rand, row int) []any {
		return []any{[]string{"red", "red", "blue", "Red."}[row%4], random.Float64()}
	})
	assert.Contains(t, joinNotes(prepareTable(t, rows, Options{})), `separate categories "red" and "Red."`)
}
