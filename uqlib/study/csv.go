package study

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/deepuq/deepuq/uqlib/table/csvout"
	"github.com/deepuq/deepuq/uqlib/train"
)

const metricFormat = "%.6g"

// Column is one column of results.csv.
type Column struct {
	Name string
	// IsFloat columns have a decimal point. IsOptional ones may be absent from a file.
	IsFloat, IsOptional bool

	format func(*Result) string
	parse  func(*Result, string) error
}

// Parse sets the column's field of result from its text.
func (c Column) Parse(result *Result, text string) error { return c.parse(result, text) }

// Columns returns the schema of results.csv.
func Columns() []Column {
	return []Column{
		newTextColumn("method", func(r *Result) *string { return &r.Method }),
		newTextColumn("data", func(r *Result) *string { return &r.Data }),
		newTextColumn("inject", func(r *Result) *string { return &r.Inject }),
		newColumn("sigma_y", func(r *Result) *float64 { return &r.SigmaY }, formatSigmaY, parseSigmaY),
		newMetricColumn("val_mse", func(r *Result) *float64 { return &r.ValidationMSE }),
		newMetricColumn("val_loss", func(r *Result) *float64 { return &r.ValidationLoss }),
		newMetricColumn("sigma_mean", func(r *Result) *float64 { return &r.SigmaMean }),
		newMetricColumn("sigma_std", func(r *Result) *float64 { return &r.SigmaStd }),
		newColumn("calibrated", func(r *Result) *bool { return &r.Calibrated }, strconv.FormatBool, strconv.ParseBool),
		newMetricColumn("sigma_rms", func(r *Result) *float64 { return &r.SigmaRMS }),
		newMetricColumn("sigma_true_rms", func(r *Result) *float64 { return &r.SigmaTrueRMS }),
		newMetricColumn("coverage_90", func(r *Result) *float64 { return &r.Coverage90 }),
		newMetricColumn("rmse", func(r *Result) *float64 { return &r.RMSE }),
		newMetricColumn("model_rmse", func(r *Result) *float64 { return &r.ModelRMSE }),
		newColumn("recipe", func(r *Result) *train.Recipe { return &r.Recipe },
			func(recipe train.Recipe) string { return string(recipe) }, ParseRecipe),
		newColumn("seed", func(r *Result) *uint64 { return &r.Seed },
			func(seed uint64) string { return strconv.FormatUint(seed, 10) },
			func(text string) (uint64, error) { return strconv.ParseUint(text, 10, 64) }),
		newCountColumn("train_rows", func(r *Result) *int { return &r.TrainRows }),
		newCountColumn("members", func(r *Result) *int { return &r.Members }),
		newCountColumn("epochs", func(r *Result) *int { return &r.Epochs }),
		newCountColumn("replaced", func(r *Result) *int { return &r.Replaced }),
		newTextColumn("backend", func(r *Result) *string { return &r.Backend }),
		newOptionalColumn("method_variant", func(r *Result) *string { return &r.MethodVariant }),
		newOptionalColumn("data_variant", func(r *Result) *string { return &r.DataVariant }),
	}
}

func newColumn[T any](
	name string,
	field func(*Result) *T,
	format func(T) string,
	parse func(string) (T, error),
) Column {
	_, isFloat := any(*new(T)).(float64)
	return Column{
		Name:    name,
		IsFloat: isFloat,
		format:  func(r *Result) string { return format(*field(r)) },
		parse: func(r *Result, text string) (err error) {
			*field(r), err = parse(text)
			return err
		},
	}
}

func newTextColumn(name string, field func(*Result) *string) Column {
	return newColumn(name, field,
		func(text string) string { return text }, func(text string) (string, error) { return text, nil })
}

func newOptionalColumn(name string, field func(*Result) *string) Column {
	column := newTextColumn(name, field)
	column.IsOptional = true
	return column
}

func newCountColumn(name string, field func(*Result) *int) Column {
	return newColumn(name, field, strconv.Itoa, strconv.Atoi)
}

func newMetricColumn(name string, field func(*Result) *float64) Column {
	return newColumn(name, field, func(v float64) string { return formatMetric(metricFormat, v) }, parseMetric)
}

func parseMetric(text string) (float64, error) {
	if text == "" {
		return math.NaN(), nil
	}
	return strconv.ParseFloat(text, 64)
}

func formatSigmaY(sigmaY float64) string { return string(csvout.AppendFloat(nil, sigmaY, 64)) }

func parseSigmaY(text string) (float64, error) {
	sigmaY, err := parseMetric(text)
	if math.IsNaN(sigmaY) {
		return 0, strconv.ErrSyntax
	}
	return sigmaY, err
}

// WriteCSV writes a header and one row for each result. Metrics have six digits, and unknown ones are empty.
func WriteCSV(out io.Writer, results []Result) error {
	w, columns := csvout.NewWriter(out), Columns()
	for _, column := range columns {
		w.Text(column.Name)
	}
	_ = w.EndRow() // Flush returns any error.
	for i := range results {
		for _, column := range columns {
			w.Text(column.format(&results[i]))
		}
		_ = w.EndRow()
	}
	return w.Flush()
}

// mustParseSummaries parses an embedded file that has a subset of the [Columns].
func mustParseSummaries(text string) []Summary {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		panic(err)
	}
	header, results := rows[0], make([]Result, len(rows)-1)
	for _, column := range Columns() {
		index := slices.Index(header, column.Name)
		if index < 0 {
			continue
		}
		for i, row := range rows[1:] {
			if err := column.Parse(&results[i], row[index]); err != nil {
				panic(err)
			}
		}
	}
	return SummariesOf(results)
}
