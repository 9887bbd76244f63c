// Package table reads and writes users' files as named, typed columns. It reads delimited and fixed-width text (CSV,
// TSV, ECSV, IPAC, VizieR and others), xlsx, Parquet, FITS, .npy and .npz, also inside gzip. It writes CSV and Parquet.
//
// [Read] loads a whole file and [Open] streams it in chunks. An invalid field is an error only when its column is used.
package table

import (
	"errors"
	"fmt"
	"slices"
)

// Table holds the rows of a file, or a chunk of them. It is immutable, so goroutines may share it.
type Table struct {
	// Columns are in the file's order.
	Columns []*Column
	// DecimalComma reports that the file writes 1.5 as 1,5. A [Writer] then does so too.
	DecimalComma bool

	origin   *origin
	rowCount int
}

// origin locates a table's rows in their file, for error messages.
type origin struct {
	path        string
	sheetName   string   // of a workbook
	lineNumbers []int    // each row's line or sheet row; nil for binary formats
	rowOffset   int      // the number of rows before this chunk
	columnNames []string // all of the file's, including those that Options.Columns excludes
	hasNoHeader bool     // a text file or sheet whose first row is data
}

// inMemoryPath is the path of a table that was not read from a file.
const inMemoryPath = "the table"

// New returns a table of the given columns, which must have the same length, of at least 1.
func New(columns ...*Column) (*Table, error) {
	if len(columns) == 0 {
		return nil, errors.New("the table has no columns: give at least one")
	}
	t := &Table{origin: &origin{path: inMemoryPath}, rowCount: columns[0].Len()}
	for _, column := range columns {
		if column.Len() != t.rowCount || t.rowCount == 0 {
			return nil, fmt.Errorf("column %s has %d rows and the first has %d: give them one length, of at least 1",
				quote(column.Name), column.Len(), t.rowCount)
		}
	}
	t.Columns = slices.Clone(columns)
	return t, nil
}

// FromFloats returns a table of numbers, with one name for each column. NaN is a missing value.
func FromFloats(names []string, columns ...[]float64) (*Table, error) {
	if len(names) != len(columns) {
		return nil, fmt.Errorf("the table has %d names for %d columns: give one for each", len(names), len(columns))
	}
	floatColumns := make([]*Column, len(columns))
	for i, values := range columns {
		floatColumns[i] = NewFloatColumn(names[i], values)
	}
	return New(floatColumns...)
}

// WithColumns returns t's columns followed by the added ones, and panics if those do not have t.Len() rows.
// A column of t that has an added column's name gets [RenamedPrefix]; renamed lists the new names.
func (t *Table) WithColumns(added ...*Column) (extended *Table, renamed []string) {
	addedKeys := make(map[string]bool, len(added))
	for _, column := range added {
		if column.Len() != t.rowCount {
			panic(fmt.Sprintf("table: column %q has %d rows, expected %d", column.Name, column.Len(), t.rowCount))
		}
		addedKeys[normalizeName(column.Name)] = true
	}
	extended = new(*t)
	extended.Columns = slices.Concat(t.Columns, added)
	for i, column := range t.Columns {
		name := normalizeName(column.Name)
		if !addedKeys[name] {
			continue
		}
		for addedKeys[name] || t.Has(name) {
			name = RenamedPrefix + name
		}
		extended.Columns[i] = new(*column)
		extended.Columns[i].Name = name
		renamed = append(renamed, name)
	}
	return extended, renamed
}

// RenamedPrefix is what [Table.WithColumns] prepends to a name that an added column takes.
const RenamedPrefix = "input_"

// Path returns the file's name, for messages.
func (t *Table) Path() string { return t.origin.path }

// Len returns the number of rows.
func (t *Table) Len() int { return t.rowCount }

// Row returns the text of each column in a row, for display. An image is described by its shape.
func (t *Table) Row(row int) []string {
	fields := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		if fields[i] = column.Text(row); column.Shape != nil {
			fields[i] = fmt.Sprintf("image %d×%d×%d", column.Shape[0], column.Shape[1], column.Shape[2])
		}
	}
	return fields
}

// Where describes the location of a row, counted from 0 in t: "stars.csv, line 9 (data row 7)".
func (t *Table) Where(row int) string { return t.origin.describeRow(row) }

func (o *origin) describeRow(row int) string {
	index := o.rowOffset + row
	switch {
	case o.lineNumbers == nil:
		return fmt.Sprintf("%s, row %d (index %d)", o.path, index+1, index)
	case o.sheetName != "":
		return fmt.Sprintf("%s, sheet %s, row %d", o.path, quote(o.sheetName), o.lineNumbers[row])
	}
	return fmt.Sprintf("%s, line %d (data row %d)", o.path, o.lineNumbers[row], index+1)
}
