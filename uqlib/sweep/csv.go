package sweep

import (
	"strings"

	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/table"
)

// ReadCSV reads a file that [study.WriteCSV] wrote, even after a spreadsheet has saved it. Empty metrics are NaN.
func ReadCSV(path string) ([]study.Result, error) {
	t, err := table.Read(path, nil)
	if err != nil {
		return nil, err
	}
	results := make([]study.Result, t.Len())
	for _, schema := range study.Columns() {
		if schema.IsOptional && !t.Has(schema.Name) {
			continue
		}
		column, err := t.Column(schema.Name)
		if err != nil {
			return nil, err
		}
		for i := range results {
			text := strings.TrimSpace(column.Text(i))
			if schema.IsFloat && t.DecimalComma {
				text = strings.Replace(text, ",", ".", 1)
			}
			if schema.Parse(&results[i], text) != nil {
				return nil, column.FieldError(i, "is invalid in this column: give the results.csv of a sweep")
			}
		}
	}
	return results, nil
}
