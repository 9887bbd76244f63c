package main

import (
	"io"
	"math"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/uqlib/model"
	"github.com/deepuq/deepuq/uqlib/table"
)

// readPredictions streams the columns that are scored from a file of predictions.
func (s *scoreCommand) readPredictions(c *console) (input scoreInput, err error) {
	reader, err := table.Open(s.File, s.Format.options())
	if err != nil {
		return input, err
	}
	defer reader.Close() //nolint:errcheck // Nothing was written.
	names, byName := s.resolveColumns(reader)
	reader.LimitColumns(append(slices.Clone(names), byName)...)

	// Chunks are concatenated once at the end, as appending to slices would leave several times their size as garbage.
	chunks := make([][][]float64, len(names))
	for c.ctx.Err() == nil {
		chunk, err := reader.Next()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF means a damaged file.
			break
		}
		if err != nil {
			return input, err
		}
		columns, err := chunk.Select(names...)
		if err != nil {
			return input, err
		}
		input.targetName = columns[0].Name
		values, err := readScoredColumns(columns)
		if err != nil {
			return input, err
		}
		for i := range chunks {
			chunks[i] = append(chunks[i], values[i])
		}
		if s.By != "" {
			if err := input.by.appendChunk(chunk, byName); err != nil {
				return input, err
			}
		}
	}
	destinations := []*[]float64{
		&input.y, &input.predictions.Mean, &input.predictions.SigmaTotal, &input.lower, &input.upper,
	}[:len(names)]
	for i, destination := range destinations {
		*destination = slices.Concat(chunks[i]...)
		chunks[i] = nil
	}
	s.maskTarget(c, input.y)
	if slices.ContainsFunc(input.y, math.IsNaN) {
		var rows []int
		for row, y := range input.y {
			if !math.IsNaN(y) {
				rows = append(rows, row)
			}
		}
		input.skippedCount = len(input.y) - len(rows)
		for _, destination := range destinations {
			*destination = keepRows(*destination, rows)
		}
		input.by.keepRows(rows)
	}
	return input, c.ctx.Err()
}

// maskTarget replaces the values that mean missing with NaN.
func (s *scoreCommand) maskTarget(c *console, y []float64) {
	for row, value := range y {
		if slices.Contains(s.Missing, value) {
			y[row] = math.NaN()
		}
	}
	if s.KeepWild {
		return
	}
	if count := model.MaskSentinels(y); count > 0 {
		c.logf("%d values of the target are sentinels such as -9999, and are taken as missing. "+
			"If they are real, pass --keep-wild.", count)
	}
}

// keepRows compacts values in place to those at the ascending indices.
func keepRows[T any](values []T, indices []int) []T {
	if values == nil {
		return nil
	}
	for i, index := range indices {
		values[i] = values[index]
	}
	return values[:len(indices)]
}

// readScoredColumns returns the values of the target, the mean, σ and any bounds. A prediction may be missing only
// where the target is.
func readScoredColumns(columns []*table.Column) ([][]float64, error) {
	const sigmaIndex = 2
	values := make([][]float64, len(columns))
	for i, column := range columns {
		var err error
		if values[i], err = column.Values(); err != nil {
			return nil, err
		}
		for row, value := range values[i] {
			switch {
			case math.IsNaN(values[0][row]):
			case math.IsNaN(value):
				return nil, column.FieldError(row, "is a missing or infinite prediction: fill it in or remove the row")
			case i == sigmaIndex && value <= 0:
				return nil, column.FieldError(row, "is not positive: give a standard deviation above 0")
			}
		}
	}
	return values, nil
}

// resolveColumns returns the names of the target, the mean, σ and any bounds, and that of the column to bin by.
// The defaults also find the columns that predict writes for one of several targets.
func (s *scoreCommand) resolveColumns(reader *table.Reader) (names []string, byName string) {
	names = []string{findInputName(reader.Names(), s.Target), s.Mean, s.Sigma}
	byName = s.By
	if s.Mean != model.MeanColumn {
		return names, byName
	}
	prefix := s.Target + "_"
	if !reader.Has(prefix+model.MeanColumn) || !reader.Has(prefix+model.SigmaTotalColumn) {
		prefix = ""
	}
	names[1] = prefix + model.MeanColumn
	if s.Sigma == model.SigmaTotalColumn || !reader.Has(s.Sigma) {
		names[2] = prefix + s.Sigma
	}
	if reader.Has(prefix+model.SigmaEpistemicColumn) && reader.Has(prefix+model.LowerColumn) &&
		reader.Has(prefix+model.UpperColumn) {
		names = append(names, prefix+model.LowerColumn, prefix+model.UpperColumn)
	}
	if !reader.Has(s.By) && reader.Has(prefix+s.By) {
		byName = prefix + s.By
	}
	return names, byName
}

// findInputName returns the name that a column of predict's input has in its output, where it was renamed if one of
// the predicted columns has its name.
func findInputName(names []string, name string) string {
	firstOutput := 0
	for ; firstOutput+1 < len(names); firstOutput++ {
		if prefix, ok := strings.CutSuffix(names[firstOutput], model.MeanColumn); ok &&
			names[firstOutput+1] == prefix+model.SigmaAleatoricColumn {
			break
		}
	}
	if firstOutput+1 >= len(names) || !slices.Contains(names[firstOutput:], name) {
		return name
	}
	for slices.Contains(names[:firstOutput], table.RenamedPrefix+name) {
		name = table.RenamedPrefix + name
	}
	return name
}
