package preprocess

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
)

func TestMissingValuesAndSentinelsHaveIndicators(t *testing.T) {
	rows := testtable.Generate(t, "u,du,y", 300, 1, func(random *rand.Rand, row int) []any {
		switch row % 10 {
		case 0:
			return []any{99, 99, random.Float64()}
		case 1:
			return []any{"", -1, random.Float64()}
		}
		return []any{20 + 5*random.Float64(), 0.05 + 0.01*random.Float64(), random.Float64()}
	})
	d := prepareTable(t, rows, Options{Errors: map[string]string{"u": "du"}})
	assert.Contains(t, joinNotes(d), `"u" is missing in 30 of 300 rows`)
	assert.Contains(t, joinNotes(d), `"u" is exactly 99 in 30 of 300 rows`)
	assert.InDelta(t, 0.06, d.Pipeline.Numbers[0].Error.High, 0.001)

	in := readInputs(t, d.Pipeline, testtable.Parse(t, "u,du", "99,99", "NA,NA", "22.5,0.055", "22.5,1"))
	assert.Equal(t, []float32{0, 0, 1, 0, 0, 0, 0, 1}, d.Pipeline.Encode(in, []int{0, 1}, nil))
	assert.InDeltaSlice(t, []float32{0, 0, 0, 0}, d.Pipeline.Encode(in, []int{2}, nil), 0.2)
	assert.Equal(t, []string{"", "", "", ""}, d.Pipeline.FindOutside(in))
	assert.Equal(t, []bool{false, true, false, false}, in.HasMissing)
	for row, expected := range []bool{false, false, false, true} {
		isAleatoric, _ := d.Pipeline.Uncertainty(in, row)
		assert.Equal(t, expected, isAleatoric, row)
	}
}

func TestDeclaredMissingValueAppliesToInputs(t *testing.T) {
	rows := testtable.Generate(t, "x,code,y", 100, 1, func(random *rand.Rand, row int) []any {
		return []any{random.IntN(5), row % 4, random.Float64()}
	})
	p := prepareTable(t, rows, Options{Missing: []float64{3}, Categorical: []string{"code"}}).Pipeline
	in := readInputs(t, p, testtable.Parse(t, "x,code", "3,0", "0,3", "0,0"))
	assert.Equal(t, []bool{true, true, false}, in.HasMissing)
}
