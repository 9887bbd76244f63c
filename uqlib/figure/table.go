package figure

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Table is a table of text. Every format escapes the cells, and aligns columns of numbers to the right.
// Short rows are padded with empty cells.
type Table struct {
	Title  string
	Header []string
	Rows   [][]string
}

// AddRowf appends a row formatted as by [fmt.Sprintf]. Each "|" in format ends a cell, and the spaces around it are
// removed. A "|" in an argument is text.
func (t *Table) AddRowf(format string, arguments ...any) {
	const separator = "\x1f\uffff" // A control character and a noncharacter, which no label contains.
	cellFormats := strings.Split(format, "|")
	for i, cellFormat := range cellFormats {
		cellFormats[i] = strings.TrimSpace(cellFormat)
	}
	row := fmt.Sprintf(strings.Join(cellFormats, separator), arguments...)
	t.Rows = append(t.Rows, strings.Split(row, separator))
}

func (t Table) countColumns() int {
	count := max(1, len(t.Header))
	for _, row := range t.Rows {
		count = max(count, len(row))
	}
	return count
}

// formatCells applies format to a copy of each cell, and pads the header and the rows to equal length.
func (t Table) formatCells(format func(string) string) (header []string, rows [][]string) {
	columnCount := t.countColumns()
	formatRow := func(row []string) []string {
		formatted := make([]string, columnCount)
		for i, cell := range row {
			formatted[i] = format(cell)
		}
		return formatted
	}
	for _, row := range t.Rows {
		rows = append(rows, formatRow(row))
	}
	return formatRow(t.Header), rows
}

// NumericColumns reports, for each column, whether every cell below the header is blank or starts with a number.
func (t Table) NumericColumns() []bool {
	isNumeric := slices.Repeat([]bool{true}, t.countColumns())
	for _, row := range t.Rows {
		for i, cell := range row {
			isNumeric[i] = isNumeric[i] && isNumberOrBlank(cell)
		}
	}
	return isNumeric
}

// isNumberOrBlank reports whether cell starts with a number or is a placeholder: "−0.5", "90%", "0.1 ± 0.02", "–".
func isNumberOrBlank(cell string) bool {
	firstWord, _, _ := strings.Cut(strings.TrimSpace(cell), " ")
	firstWord = strings.Trim(firstWord, "-−–—%×")
	_, err := strconv.ParseFloat(strings.ReplaceAll(firstWord, ",", ""), 64)
	return err == nil || firstWord == ""
}
