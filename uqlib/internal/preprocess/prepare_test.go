package preprocess

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
	"github.com/deepuq/deepuq/uqlib/table"
)

// prepareTable defaults the target to y.
func prepareTable(t testing.TB, rows *table.Table, o Options) *Dataset {
	t.Helper()
	if o.Targets == nil {
		o.Targets = []string{"y"}
	}
	d, err := Prepare(rows, o)
	require.NoError(t, err)
	return d
}

func readInputs(t testing.TB, p *Pipeline, rows *table.Table) *Inputs {
	t.Helper()
	in, err := p.Read(rows)
	require.NoError(t, err)
	return in
}

func joinNotes(d *Dataset) string { return strings.Join(d.Notes, "\n") }

// generateLine returns x and y = 2x with noise of σ = 0.5.
func generateLine(random *rand.Rand, _ int) []any {
	x := random.NormFloat64()
	return []any{x, 2*x + 0.5*random.NormFloat64()}
}

func TestPrepareRejectsInvalidInput(t *testing.T) {
	generate := func(random *rand.Rand, row int) []any {
		return append(generateLine(random, row), 3.7, 2-row, row%2, 0)
	}
	rows := testtable.Generate(t, "x,y,flat,minus,two,zero", 30, 1, generate)
	x, y := []string{"x"}, []string{"y"}
	for expected, o := range map[string]Options{
		`no column "z"`:                    {Targets: []string{"z"}},
		"no target":                        {},
		`"flat" is 3.7 in every row`:       {Targets: []string{"flat"}},
		"no input column varies":           {Targets: y, Inputs: []string{"flat"}},
		"as a target and as ignored":       {Targets: y, Ignore: y},
		"as an input and as a target":      {Targets: y, Inputs: y},
		"as a target and as an error bar":  {Targets: y, Errors: map[string]string{"x": "y"}},
		"as the group and as a target":     {Targets: y, Group: "y"},
		"as the time and as a target":      {Targets: y, Time: "y"},
		"as an input and as the weight":    {Targets: y, Inputs: x, Weight: "x"},
		`column "minus": "-1" is negative`: {Targets: y, Errors: map[string]string{"x": "minus"}},
		`"-1" is negative`:                 {Targets: y, Errors: map[string]string{"y": "minus"}},
		`"-1" is not a weight`:             {Targets: y, Weight: "minus"},
		`"zero" is 0 in every row`:         {Targets: y, Weight: "zero"},
		"15 usable rows, and 20 are":       {Targets: y, Weight: "two"},
		`group column "two" has 2`:         {Targets: y, Group: "two"},
		`time "two" has 2`:                 {Targets: y, Time: "two"},
	} {
		_, err := Prepare(rows, o)
		assert.ErrorContains(t, err, expected)
	}
}

func TestPrepareReturnsFiniteInputsOrAnError(t *testing.T) {
	field := rapid.OneOf(
		rapid.Float64Range(0, 1), rapid.Float64Range(-1e300, 1e300),
		rapid.SampledFrom([]float64{0, 1, 99, -9999, math.NaN(), 5e-324}),
	)
	rapid.Check(t, func(t *rapid.T) {
		column := rapid.SliceOfN(field, 40, 40)
		rows, err := table.FromFloats([]string{"a", "b", "y"}, column.Draw(t, "a"), column.Draw(t, "b"),
			rapid.SliceOfN(rapid.Float64Range(0, 1), 40, 40).Draw(t, "y"))
		require.NoError(t, err)
		d, err := Prepare(rows, Options{Targets: []string{"y"}, KeepWild: true})
		if err != nil {
			return
		}
		require.Len(t, d.X, d.Len()*d.Pipeline.Layout().Width())
		for _, v := range d.X {
			require.True(t, isFinite(float64(v)))
		}
		copyPipeline(t, d.Pipeline)
	})
}
