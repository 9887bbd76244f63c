package widgets

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/method"
)

const (
	// previewRowCount is the number of rows shown of users' data and predictions.
	previewRowCount = 10
	// previewRecordCount is the number of elements shown of a slice of structs.
	previewRecordCount = 30
	// previewColumnCount is the number of columns shown of either.
	previewColumnCount = 30
	// maxTableRows limits the rows shown of a [figure.Table].
	maxTableRows = 500
)

// libraryPrefix starts the import path of each of the library's packages.
var libraryPrefix = strings.TrimSuffix(reflect.TypeFor[figure.Table]().PkgPath(), "figure")

// columnTable is implemented by *table.Table.
type columnTable interface {
	Len() int
	Names() []string
	Row(index int) []string
}

func newTableOutput(table figure.Table) output {
	if rowCount := len(table.Rows); rowCount > maxTableRows {
		table.Rows = table.Rows[:maxTableRows]
		table.Title = strings.TrimSpace(fmt.Sprintf("%s (first %d of %d rows)", table.Title, maxTableRows, rowCount))
	}
	return output{text: table.Markdown(), html: formatTableHTML(table)}
}

// previewTable returns at most maxRows rows and previewColumnCount columns of a table, with its size as the title.
func previewTable(header []string, rowCount, maxRows int, formatRow func(index int) []string) figure.Table {
	columnCount := min(len(header), previewColumnCount)
	table := figure.Table{
		Title:  formatCount(rowCount, "row") + " × " + formatCount(len(header), "column"),
		Header: header[:columnCount],
	}
	for index := range min(rowCount, maxRows) {
		var row []string
		for _, field := range formatRow(index)[:columnCount] {
			row = append(row, shortenField(field))
		}
		table.Rows = append(table.Rows, row)
	}
	if columnCount < len(header) {
		table.Title += fmt.Sprintf(" (the first %d × %d are shown)", len(table.Rows), columnCount)
	} else if len(table.Rows) < rowCount {
		table.Title += fmt.Sprintf(" (the first %d rows are shown)", len(table.Rows))
	}
	return table
}

// tabulateValue returns a table for a slice of structs, or for one of the library's structs.
func tabulateValue(value any) (table figure.Table, ok bool) {
	v := reflect.Indirect(reflect.ValueOf(value))
	if v.Kind() == reflect.Slice {
		return tabulateRecords(v)
	}
	if !strings.HasPrefix(v.Type().PkgPath(), libraryPrefix) || hasOwnText(v.Type()) {
		return table, false
	}
	fields := listExportedFields(v.Type())
	if len(fields) == 0 {
		return table, false
	}
	if table, ok = tabulateColumns(v, fields); ok {
		return table, true
	}
	table = figure.Table{Title: v.Type().String(), Header: []string{"Field", "Value"}}
	for _, field := range fields {
		table.Rows = append(table.Rows, []string{field.Name, formatStructField(v, field)})
	}
	return table, true
}

// hasOwnText reports whether values of a struct type describe themselves by a method that is not promoted.
func hasOwnText(structType reflect.Type) bool {
	hasText := func(t reflect.Type) bool {
		switch reflect.New(t).Interface().(type) {
		case fmt.Stringer, method.Method, namedValue:
			return true
		}
		return false
	}
	if structType.Kind() == reflect.Struct {
		for field := range structType.Fields() {
			if field.Anonymous && hasText(field.Type) {
				return false
			}
		}
	}
	return hasText(structType)
}

// listExportedFields returns the exported fields of t, those of embedded structs included, or nil if t is no struct.
func listExportedFields(t reflect.Type) []reflect.StructField {
	if t.Kind() != reflect.Struct {
		return nil
	}
	return slices.DeleteFunc(reflect.VisibleFields(t), func(field reflect.StructField) bool {
		return !field.IsExported() || field.Anonymous && field.Type.Kind() == reflect.Struct
	})
}

func formatStructField(structValue reflect.Value, field reflect.StructField) string {
	value, err := structValue.FieldByIndexErr(field.Index)
	if err != nil { // The field belongs to a nil embedded pointer.
		return ""
	}
	return formatField(value)
}

// tabulateRecords returns a table with a row for each struct in slice.
func tabulateRecords(slice reflect.Value) (table figure.Table, ok bool) {
	fields := listExportedFields(slice.Type().Elem())
	isLibraryType := strings.HasPrefix(slice.Type().Elem().PkgPath(), libraryPrefix)
	if len(fields) == 0 || !isLibraryType && hasOwnText(slice.Type().Elem()) {
		return table, false
	}
	var header []string
	for _, field := range fields {
		header = append(header, field.Name)
	}
	return previewTable(header, slice.Len(), previewRecordCount, func(index int) (row []string) {
		for _, field := range fields {
			row = append(row, formatStructField(slice.Index(index), field))
		}
		return row
	}), true
}

// tabulateColumns returns a table of the non-empty []float64 fields of structValue, such as those of predictions.
// ok is false unless there are several, all of the same length.
func tabulateColumns(structValue reflect.Value, fields []reflect.StructField) (table figure.Table, ok bool) {
	var header, scalars []string
	var columns [][]float64
	for _, field := range fields {
		value, err := structValue.FieldByIndexErr(field.Index)
		if err != nil {
			continue
		}
		if column, _ := value.Interface().([]float64); len(column) > 0 {
			header = append(header, field.Name)
			columns = append(columns, column)
		} else if (value.Kind() == reflect.String || value.CanFloat()) && !value.IsZero() {
			scalars = append(scalars, field.Name+": "+formatField(value))
		}
	}
	if len(columns) < 2 || slices.ContainsFunc(columns, func(c []float64) bool { return len(c) != len(columns[0]) }) {
		return table, false
	}
	table = previewTable(header, len(columns[0]), previewRowCount, func(index int) (row []string) {
		for _, column := range columns {
			row = append(row, formatField(reflect.ValueOf(column[index])))
		}
		return row
	})
	table.Title = strings.Join(append([]string{table.Title}, scalars...), ". ")
	return table, true
}
