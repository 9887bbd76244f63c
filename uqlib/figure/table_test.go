package figure

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

// tableWithMarkup has characters that are special in each format, and a short row.
var tableWithMarkup = Table{
	Title:  "β-NLL & σ_al²",
	Header: []string{"my_column", "σ_y"},
	Rows:   [][]string{{"a|b <i>\n*c* $5", "-0.5 ± 0.1"}, {"[x] 中", "90%"}, {"short"}},
}

// drawTableWithArbitraryCells returns a header and one row, each of two cells.
func drawTableWithArbitraryCells(t *rapid.T) Table {
	cell := rapid.StringOf(rapid.OneOf(rapid.Rune(), rapid.RuneFrom([]rune("|\\\n<>&\"σ_a1. ")))).Draw(t, "cell")
	return Table{Header: []string{"a", "b"}, Rows: [][]string{{cell, cell}}}
}

func TestAddRowfSplitsOnlyTheFormat(t *testing.T) {
	var table Table
	table.AddRowf("%v | %.2f ± %.2f|| %d%%", " |z| ", 0.5, 0.126, 90)
	table.AddRowf("text")
	assert.Equal(t, [][]string{{" |z| ", "0.50 ± 0.13", "", "90%"}, {"text"}}, table.Rows)
}

func TestNumericColumns(t *testing.T) {
	table := Table{
		Header: []string{"a", "b", "c"},
		Rows:   [][]string{{"−0.5", "1", "1,000", "0.1 ± 0.02"}, {"–", "0d", "90%"}},
	}
	assert.Equal(t, []bool{true, false, true, true}, table.NumericColumns())
}
